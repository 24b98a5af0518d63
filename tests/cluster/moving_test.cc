// Running queries are placed anew, and give the rows that they would have given anyway.
#include <array>
#include <chrono>
#include <functional>
#include <map>
#include <random>
#include <thread>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "gmock/gmock.h"

#include "tests/support/cluster.h"
#include "tests/support/status_assertions.h"

namespace nes::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kReadings = R"(
  CREATE LOGICAL SOURCE s(ts INT64, id INT32, v INT64, note VARSIZED, site VARSIZED);
  CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = 'north', tags.site = 'north' $0);
  CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = 'south', tags.site = 'south' $1);)";

// Writes rows to two pipes until it is told to stop, in pieces that end within a record.
class Load {
 public:
  explicit Load(const Folder& folder)
      : edges_{Edge{.pipe = folder.MakePipe("north")}, Edge{.pipe = folder.MakePipe("south")}} {}

  void Start() { thread_ = std::jthread(std::bind_front(&Load::Run, this)); }

  // Closes the pipes, and leaves the same rows in `files`.
  size_t Finish(const Folder& files) {
    thread_ = {};
    files.Write("north", edges_[0].rows);
    files.Write("south", edges_[1].rows);
    for (Edge& edge : edges_) edge.pipe = FileDescriptor();
    return Lines(edges_[0].rows).size() + Lines(edges_[1].rows).size();
  }

 private:
  struct Edge {
    FileDescriptor pipe;
    std::string rows;
    size_t written = 0;
  };

  void Run(const std::stop_token& stop) {
    for (int64_t time = 0; time < 1000 || !stop.stop_requested(); time += 10) {
      for (Edge& edge : edges_) {
        for (int step = 0; step < 10; ++step) AppendRow(time + step, edge.rows);
        WriteUpTo(edge.rows.size() - (random_() % 10), edge);
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(2));  // This sets the rate.
    }
    for (Edge& edge : edges_) WriteUpTo(edge.rows.size(), edge);
  }

  void AppendRow(int64_t time, std::string& rows) {
    const uint64_t id = random_() % 20;
    const uint64_t value = random_() % 100;
    absl::StrAppend(&rows, time, ",", id, ",", value == 0 ? "" : absl::StrCat(value), ",note ",
                    value % 7, "\n");
  }

  static void WriteUpTo(size_t end, Edge& edge) {
    ASSERT_OK(WriteAll(edge.pipe.number(),
                       absl::string_view(edge.rows).substr(edge.written, end - edge.written),
                       "a pipe"));
    edge.written = end;
  }

  std::array<Edge, 2> edges_;
  std::mt19937_64 random_{1};
  std::jthread thread_;
};

struct Case {
  std::string select;
  std::string settings = "";  // NOLINT(readability-redundant-string-init): so it can be left out.
};

using Cases = std::map<std::string, Case>;

class MovingTest : public testing::Test {
 protected:
  MovingTest() {
    cluster.StartWorker("cloud", {"--tier", "cloud", "--threads", "3"});
    cluster.StartWorker("cloud2", {"--tier", "cloud", "--threads", "1"});
    cluster.StartWorker("gateway", {"--downstream", "cloud", "--threads", "1"});
    cluster.StartWorker("north", {"--downstream", "gateway", "--threads", "2"});
    cluster.StartWorker("south", {"--downstream", "gateway", "--threads", "1"});
    for (const char* name : {"cloud", "cloud2", "gateway", "north", "south"})
      cluster.AwaitWorker(name);
  }

  void Start(const Cases& cases) {
    std::string script = absl::Substitute(kReadings, ", host = 'north'", ", host = 'south'");
    for (const auto& [name, query] : cases) {
      absl::SubstituteAndAppend(
          &script, "$0 INTO File(file_path = '$1.csv', host = 'cloud') SET(name = '$1' $2);",
          query.select, name, query.settings);
    }
    cluster.Submit(script);
    load.Start();
  }

  // The reference is the same query on one worker, over files.
  void FinishAndCompare(const Cases& cases) {
    const Folder files;
    const size_t rows = load.Finish(files);
    for (const auto& [name, query] : cases) {
      SCOPED_TRACE(name);
      cluster.AwaitState(name, "finished");
      const Outcome expected = RunToEnd(
          files, {"nebuli", "run", "-e", absl::Substitute(kReadings, "", "") + query.select});
      ASSERT_GT(Lines(expected.output).size(), 1) << expected.errors;
      EXPECT_TRUE(SortedLines(cluster.folder().Read(name + ".csv")) ==
                  SortedLines(expected.output));
      const Json status = cluster.StatusOf(name);
      EXPECT_GT(status["rows_in"].number(), 0);
      EXPECT_EQ(status["rows_in"].number() % rows, 0);
      EXPECT_EQ(status["rows_out"].number(), Lines(expected.output).size() - 1);
      EXPECT_EQ(status["late_rows"].number() + status["bad_rows"].number(), 0);
    }
  }

  void MoveAround(const Cases& cases) {
    Start(cases);
    const std::vector<Arguments> moves = {{"--placement", "cloud"},
                                          {"--placement", "fog"},
                                          {"--placement", "rtr", "--off", "gateway"},
                                          {"--placement", "nes"}};
    for (Arguments move : moves) {
      move.insert(move.begin(), {"move", ""});
      for (const auto& [name, query] : cases) {
        move[1] = name;
        cluster.Do(move);
      }
    }
    for (const auto& [name, query] : cases) EXPECT_EQ(cluster.StatusOf(name)["moves"].number(), 4);
    FinishAndCompare(cases);
  }

  Cluster cluster;
  Load load{cluster.folder()};
};

constexpr const char* kTumbling =
    "SELECT start, id, COUNT(*), SUM(v), MEDIAN(v), MAX(note) FROM s GROUP BY id "
    "WINDOW TUMBLING(ts, SIZE 3 SEC)";
constexpr const char* kSliding =
    "SELECT start, id, SUM(v), COUNT(DISTINCT note) FROM s GROUP BY id "
    "WINDOW SLIDING(ts, SIZE 2 SEC, ADVANCE BY 100 MS)";
constexpr const char* kSessions =
    "SELECT start, end, id, SUM(v) FROM s GROUP BY id WINDOW SESSION(ts, GAP 40 MS)";

TEST_F(MovingTest, AggregatesKeepTheirWindows) {
  MoveAround({{"tumbling", {kTumbling}},
              {"twin", {kTumbling}},
              {"sliding", {kSliding, ", placement = 'cloud'"}},
              {"stacked",
               {"SELECT start, MAX(n) FROM (SELECT start AS t, COUNT(*) AS n FROM s WHERE v > 50 "
                "WINDOW TUMBLING(ts, SIZE 100 MS)) WINDOW TUMBLING(t, SIZE 2 SEC)"}},
              {"top", {absl::StrCat(kSliding, " ORDER BY SUM(v) DESC LIMIT 2")}}});
}

TEST_F(MovingTest, OrderedOperatorsKeepTheirRuns) {
  MoveAround({{"sessions", {kSessions}},
              {"counted",
               {"SELECT start, end, id, SUM(v) FROM s GROUP BY id "
                "WINDOW SLIDING(ts, SIZE 30 ROWS, ADVANCE BY 12 ROWS)"}},
              {"gaps",
               {"SELECT start, id, SUM(v) FROM s GROUP BY id "
                "WINDOW SLIDING(ts, SIZE 3 ROWS, ADVANCE BY 20 ROWS)"}},
              {"alarms",
               {"SELECT start, end, id, COUNT(*) FROM s GROUP BY id "
                "WINDOW THRESHOLD(ts, v > 50, FOR 60 MS, UNTIL v < 10, EMIT ON OPEN)"}},
              {"lagged",
               {"SELECT ts, site, LAG(v, 3) OVER (PARTITION BY id ORDER BY ts) AS v3, "
                "LAG(note) OVER (PARTITION BY id ORDER BY ts) AS last FROM s"}}});
}

TEST_F(MovingTest, JoinsAndSplitOperatorsKeepTheirRows) {
  MoveAround({{"joined",
               {"SELECT start, a.ts, b.ts FROM (SELECT * FROM s WHERE v > 97) a LEFT JOIN "
                "(SELECT * FROM s WHERE v < 3) b ON a.id = b.id "
                "WINDOW SLIDING(ts, SIZE 1 SEC, ADVANCE BY 500 MS)"}},
              {"plain", {"SELECT * FROM s WHERE v > 90"}},
              {"tagged",
               {"SELECT start, site, SUM(v) FROM s GROUP BY site "
                "WINDOW SLIDING(ts, SIZE 2 SEC, ADVANCE BY 100 MS)",
                ", placement = 'fog'"}},
              {"spread", {kSliding, ", parallelism = 2"}},
              {"spread_sessions", {kSessions, ", parallelism = 2"}}});
}

TEST_F(MovingTest, SharersThatComeAndGoChangeNothing) {
  const std::string plain = "SELECT * FROM s WHERE v > 90";
  const Cases cases = {{"tumbling", {kTumbling}},
                       {"twin", {kTumbling}},
                       {"plain", {plain}},
                       {"spread", {kSliding, ", parallelism = 2"}},
                       {"spread_twin", {kSliding, ", parallelism = 2"}}};
  Start(cases);
  for (const auto& [name, query] : cases) {
    cluster.Submit(absl::Substitute("$0 INTO Void(host = 'cloud') SET(name = 'guest' $1)",
                                    query.select, query.settings));
    cluster.Do({"move", "guest"});
    cluster.Do({"move", name});
    cluster.Do({"stop", "guest"});
    EXPECT_EQ(cluster.StatusOf("guest")["state"].text(), "stopped");
  }
  FinishAndCompare(cases);
}

TEST_F(MovingTest, DrainingEmptiesAGatewayAndACloudWorker) {
  const Cases cases = {{"sessions", {kSessions, ", placement = 'fog'"}},
                       {"spread", {kSliding, ", parallelism = 2"}}};
  Start(cases);
  EXPECT_THAT(cluster.WorkersOf("sessions", "Aggregate"), ElementsAre("gateway"));
  EXPECT_THAT(cluster.Nebuli({"drain", "cloud"}).errors, HasSubstr("Its sink is there"));
  EXPECT_THAT(cluster.Nebuli({"drain", "gateway"}).errors, HasSubstr("Rows cannot get from"));
  EXPECT_THAT(cluster.Nebuli({"drain", "gatway"}).errors, HasSubstr("Did you mean `gateway`?"));

  cluster.StartWorker("spare", {"--downstream", "cloud"});
  cluster.AwaitWorker("spare");
  cluster.Submit(
      "CREATE WORKER 'north' SET(downstream = 'gateway', downstream = 'spare');"
      "CREATE WORKER 'south' SET(downstream = 'gateway', downstream = 'spare')");
  for (const char* worker : {"gateway", "cloud2"}) {
    EXPECT_THAT(cluster.Do({"drain", worker}), HasSubstr("can be shut down"));
    cluster.KillWorker(worker);
  }
  EXPECT_THAT(cluster.WorkersOf("sessions", "Aggregate"), ElementsAre("spare"));
  FinishAndCompare(cases);
}

TEST_F(MovingTest, ARefusedMoveChangesNothing) {
  const Cases cases = {{"sessions", {kSessions}}};
  Start(cases);
  const auto refusal = [&](const Arguments& arguments) {
    const Outcome outcome = cluster.Nebuli(arguments);
    EXPECT_EQ(outcome.status, 1);
    return outcome.errors;
  };
  EXPECT_THAT(refusal({"move", "sessions", "--off", "cloud"}), HasSubstr("away from `cloud`"));
  EXPECT_THAT(refusal({"move", "sessions", "--placement", "fgo"}), HasSubstr("`fog`"));
  EXPECT_THAT(refusal({"move", "sessions", "--off", "nowhere"}), HasSubstr("no worker"));
  FinishAndCompare(cases);
  EXPECT_THAT(refusal({"move", "sessions"}), HasSubstr("is not running"));
}

class TwoWorkersTest : public testing::Test {
 protected:
  explicit TwoWorkersTest(const Arguments& coordinator_flags = {}) : cluster(coordinator_flags) {
    cluster.StartWorker("cloud");
    cluster.StartWorker("edge", {"--downstream", "cloud", "--threads", "1"});
    cluster.AwaitWorker("cloud");
    cluster.AwaitWorker("edge");
  }

  void Send(absl::string_view rows) const { ASSERT_OK(WriteAll(pipe.number(), rows, "a pipe")); }

  Cluster cluster;
  FileDescriptor pipe = cluster.folder().MakePipe("pipe");
};

TEST_F(TwoWorkersTest, AClientAndALimitNoticeNothing) {
  Process client(cluster.folder().path(),
                 cluster.NebuliCommand(
                     {"submit", "-e",
                      "SELECT n FROM File(file_path = 'pipe', host = 'edge', header = false, "
                      "SCHEMA(n INT64)) LIMIT 3 OFFSET 1 SET(name = 'q')"}));
  Send("1\n2\n3");
  ASSERT_TRUE(Eventually([&] { return client.output() == "n\n2\n"; }));
  cluster.Do({"move", "q", "--placement", "cloud"});
  Send("3\n4\n5\n");
  const Outcome outcome = client.Wait();
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_EQ(outcome.output, "n\n2\n33\n4\n");
}

// The silent pipe keeps the file paused part of the way through.
TEST_F(TwoWorkersTest, AFileGoesOnWhereItWasAndOneThatHasEndedIsNotReadAgain) {
  constexpr int64_t kRows = 3'000'000;
  std::string rows;
  for (int64_t time = 0; time < kRows; ++time) absl::StrAppend(&rows, time, ",1\n");
  cluster.folder().Write("large", rows);
  cluster.folder().Write("small", "5,100\n");
  cluster.StartWorker("brief", {"--downstream", "cloud"});
  cluster.Submit(R"(
    CREATE LOGICAL SOURCE s(ts INT64, n INT64);
    CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = 'large', host = 'edge');
    CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = 'pipe', host = 'edge');
    CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = 'small', host = 'brief');
    SELECT start, SUM(n) AS total FROM s WINDOW TUMBLING(ts, SIZE 2000 SEC)
    INTO File(file_path = 'out.csv') SET(name = 'q'))");
  ASSERT_TRUE(Eventually([&] {
    return absl::StrContains(cluster.Nebuli({"status", "q"}).output, "'large' on edge is paused");
  }));
  cluster.Do({"drain", "brief"});
  cluster.KillWorker("brief");
  cluster.Do({"move", "q", "--placement", "cloud"});
  EXPECT_LT(cluster.StatusOf("q")["rows_in"].number(), kRows);
  pipe = FileDescriptor();
  cluster.AwaitState("q", "finished");
  EXPECT_EQ(cluster.folder().Read("out.csv"), "start,total\n0,2000100\n2000000,1000000\n");
}

class OverloadTest : public TwoWorkersTest {
 protected:
  OverloadTest() : TwoWorkersTest({"--move-after", "1", "--overload", "0.02"}) {}
};

TEST_F(OverloadTest, TakesOperatorsOffTheBusyWorker) {
  cluster.Submit(
      "SELECT start, COUNT(*) AS n FROM File(file_path = 'pipe', host = 'edge', "
      "SCHEMA(ts INT64)) WINDOW TUMBLING(ts, SIZE 1 SEC) "
      "INTO File(file_path = 'out.csv') SET(name = 'q')");
  int64_t blocks = 0;
  std::jthread flood([&](const std::stop_token& stop) {
    std::string block;
    for (int row = 0; row < 10'000; ++row) block += "1\n";
    for (; !stop.stop_requested(); ++blocks) Send(block);
  });
  cluster.AwaitCount("q", "moves", 1);
  flood = {};
  EXPECT_THAT(cluster.WorkersOf("q", "Aggregate"), ElementsAre("cloud"));
  pipe = FileDescriptor();
  cluster.AwaitState("q", "finished");
  EXPECT_EQ(cluster.folder().Read("out.csv"), absl::StrCat("start,n\n0,", blocks * 10'000, "\n"));
}

}  // namespace
}  // namespace nes::test
