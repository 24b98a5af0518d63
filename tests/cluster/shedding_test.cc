// Queries that may shed get more rows than they can take. How many they drop is up to the machine,
// so these tests flood them until they have dropped some.
#include <algorithm>
#include <fstream>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "gmock/gmock.h"

#include "tests/cluster/durable_cluster.h"

namespace nes::test {
namespace {

using testing::HasSubstr;

constexpr const char* kTolerant = "shed = TRUE, latency_goal = '1 MS'";

// Far slower than the pipe that feeds it.
constexpr const char* kCostly = "LENGTH(UPPER(REPEAT(CAST(ts AS VARSIZED), 200))) > 0";

class SheddingTest : public testing::Test {
 protected:
  SheddingTest() {
    cluster.StartWorker("cloud");
    cluster.StartWorker("edge", {"--downstream", "cloud", "--threads", "1"});
    cluster.AwaitWorker("cloud");
    cluster.AwaitWorker("edge");
    cluster.Submit(
        "CREATE LOGICAL SOURCE s(ts INT64 NOT NULL, level INT32);"
        "CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = 'pipe', host = 'edge', header = "
        "false)");
  }

  void Submit(const std::string& name, const std::string& select,
              const std::string& settings) const {
    cluster.Submit(Named(name, select, settings));
  }

  // Every hundredth row has the level 1, and the others 0.
  void Send(int64_t count) {
    std::string rows;
    for (const int64_t end = sent + count; sent < end; ++sent)
      absl::StrAppend(&rows, sent, sent % 100 == 0 ? ",1\n" : ",0\n");
    ASSERT_OK(WriteAll(pipe.number(), rows, "the pipe"));
  }

  void FloodUntilItSheds(const std::string& query) {
    EXPECT_TRUE(Eventually([&] {
      Send(200'000);
      return cluster.StatusOf(query)["shed_rows"].number() > 0;
    }));
  }

  Json Finish(const std::string& query) {
    pipe = FileDescriptor();
    cluster.AwaitState(query, "finished");
    return cluster.StatusOf(query);
  }

  std::vector<std::string> RowsOf(const std::string& query) const {
    return Lines(cluster.folder().Read(query + ".csv"));
  }

  Cluster cluster;
  FileDescriptor pipe = cluster.folder().MakePipe("pipe");
  int64_t sent = 0;
};

TEST_F(SheddingTest, EveryDropIsCountedAndNoneTouchesAnotherQuery) {
  Submit("alarm", "SELECT ts FROM s WHERE level = 1", "latency_goal = '20 MS'");
  Submit("plain", "SELECT ts FROM s", "");
  Submit("tolerant", absl::StrCat("SELECT ts FROM s WHERE ", kCostly), kTolerant);
  FloodUntilItSheds("tolerant");
  cluster.Do({"move", "tolerant", "--placement", "cloud"});
  Send(200'000);
  const Json tolerant = Finish("tolerant");
  EXPECT_EQ(tolerant["rows_in"].number(), sent);
  EXPECT_EQ(RowsOf("tolerant").size() + tolerant["shed_rows"].number(), sent);
  EXPECT_FALSE(tolerant["kept_share"].is_null());
  EXPECT_FALSE(Finish("alarm")["utility"].is_null());
  EXPECT_EQ(RowsOf("alarm").size(), sent / 100);
  const Json plain = Finish("plain");
  EXPECT_EQ(RowsOf("plain").size(), sent);
  EXPECT_TRUE(plain["utility"].is_null());
  EXPECT_FALSE(plain["latency_seconds"]["p99"].is_null());
  EXPECT_THAT(cluster.Nebuli({"status", "plain"}).output, HasSubstr("Latency: p50"));
}

TEST_F(SheddingTest, AResultSaysWhatShareItSaw) {
  Submit("total",
         absl::StrCat("SELECT COUNT(*), ROUND(COUNT(*) / SEEN_SHARE()) FROM s WHERE ", kCostly,
                      " WINDOW TUMBLING(ts, SIZE 365 DAYS)"),
         kTolerant);
  FloodUntilItSheds("total");
  // The last drops are charged to the next row that is kept.
  EXPECT_TRUE(Eventually([&] {
    const Json before = cluster.StatusOf("total");
    if (before["rows_in"].number() < sent) return false;
    Send(1);
    cluster.AwaitCount("total", "rows_in", sent);
    return cluster.StatusOf("total")["shed_rows"].number() == before["shed_rows"].number();
  }));
  const int64_t shed = Finish("total")["shed_rows"].number();
  const std::vector<std::string> fields = absl::StrSplit(RowsOf("total").at(0), ',');
  EXPECT_EQ(std::stoll(fields[0]), sent - shed);
  EXPECT_EQ(std::stod(fields[1]), sent);
  EXPECT_THAT(cluster.Nebuli({"status", "total"}).output, HasSubstr("Worker `edge` has shed"));
}

TEST_F(SheddingTest, TheLeastUsefulRowsGoFirst) {
  Submit("valued", absl::StrCat("SELECT level FROM s WHERE ", kCostly),
         "latency_goal = '1 MS', value_column = 'level', value_utility = '0: 0.01, 1: 1', "
         "share_utility = '30%: 1, 100%: 1'");
  FloodUntilItSheds("valued");
  Send(200'000);
  const int64_t shed = Finish("valued")["shed_rows"].number();
  const std::vector<std::string> rows = RowsOf("valued");
  EXPECT_EQ(rows.size() + shed, sent);
  const auto useful = static_cast<double>(std::ranges::count(rows, "1"));
  EXPECT_GT(useful / static_cast<double>(rows.size()), 0.0105);
}

TEST_F(SheddingTest, ASlowSinkInTheCloudMakesTheEdgeShed) {
  FileDescriptor own_end = cluster.folder().MakePipe("slow.csv");
  Submit("slow", "SELECT ts FROM s", kTolerant);
  size_t received = 0;
  std::jthread reader([&] {
    std::ifstream file(cluster.folder().path() / "slow.csv");
    for (std::string line; std::getline(file, line);) {
      if (++received % 1000 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
  });
  FloodUntilItSheds("slow");
  const Json status = Finish("slow");
  own_end = FileDescriptor();
  reader.join();
  EXPECT_EQ(received + status["shed_rows"].number(), sent);
  EXPECT_EQ(status["links"].elements().at(0)["rows"].number(), received);
}

using DurableSheddingTest = DurableCluster;

TEST_F(DurableSheddingTest, TheCountsAddUpAcrossARestart) {
  cluster.Submit(Named("rows", absl::StrCat("SELECT ts FROM s WHERE ", kCostly), kTolerant));
  std::string rows;
  for (int row = 0; row < 200'000; ++row) absl::StrAppend(&rows, row, ",1\n");
  int64_t sent = 0;
  EXPECT_TRUE(Eventually([&] {
    Send(rows);
    sent += 200'000;
    return cluster.StatusOf("rows")["shed_rows"].number() > 0;
  }));
  cluster.AwaitCount("rows", "rows_in", sent);
  cluster.KillWorker("edge");
  cluster.KillCoordinator();
  cluster.StartCoordinator(kCoordinatorFlags);
  StartEdge();
  Send(rows);
  Finish("rows");
  const Json status = cluster.StatusOf("rows");
  EXPECT_EQ(Lines(cluster.folder().Read("rows.csv")).size() + status["shed_rows"].number(),
            sent + 200'000);
  EXPECT_FALSE(status["kept_share"].is_null());
}

}  // namespace
}  // namespace nes::test
