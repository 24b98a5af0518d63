// Clusters of some size and shape: links that are used upstream, shares, limits and measurements.
#include <algorithm>
#include <random>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "gmock/gmock.h"

#include "nes-common/status.h"
#include "tests/support/cluster.h"
#include "tests/support/tcp_server.h"

namespace nes::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

Json WorkerOf(const Cluster& cluster, const std::string& name) {
  const std::vector<Json> workers =
      Json(cluster.Nebuli({"topology", "--json"}).output)["workers"].elements();
  const auto found =
      std::ranges::find(workers, name, [](const Json& worker) { return worker["name"].text(); });
  NES_CHECK(found != workers.end());
  return *found;
}

TEST(Topology, RowsReachASinkOnAnEdgeThatNobodyCanDial) {
  Cluster cluster;
  const TcpServer closed;
  const std::string nowhere = absl::StrCat("127.0.0.1:", closed.port());
  std::string numbers = "n\n";
  for (int number = 0; number < 1'000'000; ++number) absl::StrAppend(&numbers, number, "\n");
  cluster.folder().Write("numbers.csv", numbers);
  cluster.StartWorker("cloud");
  cluster.StartWorker("probe", {"--downstream", "cloud", "--advertise", nowhere});
  cluster.StartWorker("valve", {"--downstream", "cloud", "--advertise", nowhere});
  for (const char* name : {"cloud", "probe", "valve"}) cluster.AwaitWorker(name);

  const auto copy = [&](const char* limit) {
    const Outcome outcome = cluster.Nebuli(
        {"submit", "--wait", "-e",
         absl::Substitute(
             "SELECT n FROM File(file_path = 'numbers.csv', host = 'probe', SCHEMA(n INT64)) $0 "
             "INTO File(file_path = 'copy.csv', host = 'valve')",
             limit)});
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    return cluster.folder().Read("copy.csv");
  };
  EXPECT_TRUE(copy("") == numbers);
  EXPECT_EQ(copy("LIMIT 2"), "n\n0\n1\n");
}

TEST(Topology, FiftyWorkersRunOneQuery) {
  Cluster cluster;
  std::string script = "CREATE WORKER 'cloud'; CREATE LOGICAL SOURCE s(ts INT64, n INT64);";
  cluster.StartWorker("cloud", {"--threads", "1"});
  for (int number = 0; number < 49; ++number) {
    const std::string name = absl::StrCat("w", number);
    const std::string parent = number < 7 ? "cloud" : absl::StrCat("w", number % 7);
    cluster.folder().Write(name, absl::StrCat("1000,", number, "\n2000,1\n2500,1\n"));
    cluster.StartWorker(name, {"--threads", "1"});
    absl::SubstituteAndAppend(
        &script,
        "CREATE WORKER '$0' SET(downstream = '$1');"
        "CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = '$0', host = '$0');",
        name, parent);
  }
  for (int number = 0; number < 49; ++number) cluster.AwaitWorker(absl::StrCat("w", number));
  const Outcome outcome = cluster.Nebuli(
      {"submit", "-e",
       script + "SELECT start, SUM(n) AS total FROM s WINDOW TUMBLING(ts, SIZE 1 SEC)"});
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_EQ(outcome.output, "start,total\n1000,1176\n2000,98\n");
  const std::vector<Json> links = cluster.StatusOf("query_1")["links"].elements();
  ASSERT_EQ(links.size(), 49);
  for (const Json& link : links) EXPECT_EQ(link["rows"].number(), 2);
}

constexpr const char* kTwoSites = R"(
CREATE WORKER 'c1' SET(tier = 'cloud'); CREATE WORKER 'c2' SET(tier = 'cloud');
CREATE WORKER 'c3' SET(tier = 'cloud');
CREATE WORKER 'north' SET(downstream = 'c1', downstream = 'c2');
CREATE WORKER 'south' SET(downstream = 'c3');
CREATE LOGICAL SOURCE s(ts INT64, site TEXT, sensor TEXT, n INT64);
CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = 'north.csv', host = 'north', tags.site = 'N');
CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = 'south.csv', host = 'south', tags.site = 'S');
)";

const std::vector<std::string> kKeyedQueries = {
    "SELECT start, $0, SUM(n) FROM s GROUP BY $0 WINDOW SLIDING(ts, SIZE 3 SEC, ADVANCE BY 1 SEC)",
    "SELECT start, end, $0, COUNT(*) FROM s WHERE n < 20 GROUP BY $0 WINDOW SESSION(ts, GAP 90 MS)",
    "SELECT ts, $0, LAG(n) OVER (PARTITION BY $0 ORDER BY ts) FROM s",
    R"(SELECT x.ts, y.ts FROM s x LEFT JOIN s y ON x.$0 = y.$0 AND x.n = y.n + 1
       WINDOW TUMBLING(ts, SIZE 50 MS))",
    R"(SELECT start, $0, MAX(total)
       FROM (SELECT start, $0, SUM(n) AS total FROM s GROUP BY $0 WINDOW TUMBLING(ts, SIZE 1 SEC))
       GROUP BY $0 WINDOW TUMBLING(start, SIZE 5 SEC))"};

void WriteSites(const Folder& folder) {
  std::mt19937 random(3);
  for (const char* file : {"north.csv", "south.csv"}) {
    std::string text;
    for (int time = 0; time < 30'000; time += 2) {
      const std::string sensor = random() % 30 == 0 ? "" : absl::StrCat("s", random() % 30);
      absl::StrAppend(&text, time, ",", sensor, ",", random() % 1000, "\n");
    }
    folder.Write(file, text);
  }
}

std::vector<std::string> RowsOf(const Outcome& outcome) {
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_GT(Lines(outcome.output).size(), 10);
  return SortedLines(outcome.output);
}

TEST(Topology, KeyedOperatorsGiveTheSameRowsSpreadOverTheCloud) {
  Cluster cluster;
  WriteSites(cluster.folder());
  for (const char* name : {"c1", "c2", "c3", "north", "south"}) cluster.StartWorker(name);
  for (const std::string& query : kKeyedQueries) {
    SCOPED_TRACE(query);
    const std::string script = kTwoSites + absl::Substitute(query, "sensor");
    const std::vector<std::string> expected = RowsOf(cluster.Nebuli({"submit", "-e", script}));
    for (const char* placement : {"cloud", "fog", "nes", "rtr", "rtr-rp"}) {
      const std::string spread = script + " SET(name = 'spread', parallelism = 3)";
      EXPECT_TRUE(RowsOf(cluster.Nebuli({"submit", "-e", spread, "--placement", placement})) ==
                  expected)
          << placement;
    }
  }
  std::set<std::string> busy;
  for (const Json& entry : cluster.StatusOf("spread")["operators"].elements()) {
    const bool is_aggregate = absl::StrContains(entry["operator"].text(), "Final aggregate MAX");
    if (is_aggregate && entry["rows_out"].number() > 0) busy.insert(entry["worker"].text());
  }
  EXPECT_THAT(busy, testing::ElementsAre("c1", "c2", "c3"));
}

TEST(Topology, KeyedOperatorsGiveTheSameRowsWhereTagsPinThem) {
  const Folder folder;
  WriteSites(folder);
  for (const std::string& query : kKeyedQueries) {
    SCOPED_TRACE(query);
    const std::string script = kTwoSites + absl::Substitute(query, "site");
    const auto under = [&](const char* command, const char* placement) {
      return RunToEnd(folder, {"nebuli", command, "-e", script, "--placement", placement});
    };
    EXPECT_TRUE(RowsOf(under("run", "fog")) == RowsOf(under("run", "cloud")));
    EXPECT_THAT(under("explain", "fog").output, testing::Not(HasSubstr("Partial")));
  }
}

TEST(Topology, ShowsWhatIsDeclaredAndMeasuresTheRest) {
  Cluster cluster;
  cluster.StartWorker("cloud");
  cluster.StartWorker("edge",
                      {"--downstream", "cloud", "--latency", "40 MS", "--location", "52.5, 13.4"});
  cluster.AwaitWorker("edge");
  ASSERT_TRUE(Eventually([&] {
    const Json edge = WorkerOf(cluster, "edge");
    return edge["resident_bytes"].number() > 0 &&
           edge["links"].elements().at(0)["bandwidth_origin"].text() == "measured";
  }));
  EXPECT_THAT(cluster.Nebuli({"topology"}).output,
              ContainsRegex("52.5, 13.4.*edge +cloud +40 ms, declared +[0-9.]+ .?B/s, measured"));
}

TEST(Topology, RunningQueriesTakeUpSlots) {
  Cluster cluster;
  const TcpServer server;
  server.Listen();
  cluster.StartWorker("only", {"--capacity", "1"});
  const std::string query = absl::Substitute(
      "SELECT n FROM TCP(socket_host = '127.0.0.1', socket_port = $0, SCHEMA(n INT64)) WHERE n > 1 "
      "INTO Void()",
      server.port());
  ASSERT_EQ(cluster.Nebuli({"submit", "-e", query}).status, 0);
  EXPECT_EQ(WorkerOf(cluster, "only")["operators"].number(), 1);
  EXPECT_THAT(
      cluster.Nebuli({"submit", "-e", query}).errors,
      HasSubstr("no room for \"Filter n > 1\": `only` has no free slot: its `capacity` is 1."));
  EXPECT_EQ(cluster.Nebuli({"submit", "-e", "DROP QUERY query_1;" + query}).status, 0);
}

TEST(Topology, EstimatesFollowWhatAQueryHasBeenSeenToDo) {
  Cluster cluster;
  std::string numbers;
  for (int number = 0; number < 1000; ++number) absl::StrAppend(&numbers, number, "\n");
  cluster.folder().Write("numbers.csv", numbers);
  cluster.StartWorker("cloud");
  cluster.StartWorker("edge");
  const std::string script = R"(
      CREATE WORKER 'cloud'; CREATE WORKER 'edge' SET(downstream = 'cloud', latency = '30 MS', bandwidth = '1 GB');
      SELECT n FROM File(file_path = 'numbers.csv', host = 'edge', expected_rate = 200, SCHEMA(n INT64))
      WHERE n < 100)";
  EXPECT_THAT(
      cluster.Nebuli({"explain", "-e", script}).output,
      ContainsRegex("Latency 30 ms .*Link from edge to cloud: 100 rows and 800 B a second"));
  ASSERT_EQ(cluster.Nebuli({"submit", "-e", script}).status, 0);
  EXPECT_THAT(cluster.Nebuli({"status", "query_1"}).output,
              ContainsRegex("Filter n < 100 +edge +1000 +100 +[0-9]+ +10% +[0-9.]+ .?s"));
  EXPECT_THAT(cluster.Nebuli({"explain", "-e", script}).output,
              HasSubstr("20 rows and 160 B a second"));
}

}  // namespace
}  // namespace nes::test
