// Equal parts of queries run once across workers, also while the cluster changes.
#include <algorithm>
#include <filesystem>
#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "gmock/gmock.h"

#include "tests/support/cluster.h"
#include "tests/support/named_query.h"
#include "tests/support/status_assertions.h"

namespace nes::test {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

class GlobalPlanTest : public testing::Test {
 protected:
  GlobalPlanTest() {
    cluster.StartWorkerBehind(link, "cloud");
    cluster.Submit("CREATE LOGICAL SOURCE s(ts INT64, n INT64, site VARSIZED)");
    AddEdge("a");
  }

  // With a bandwidth, the link is not measured, which would add to its bytes.
  void AddEdge(const std::string& name) {
    pipes[name] = cluster.folder().MakePipe(name);
    cluster.StartWorker(name, {"--downstream", "cloud", "--bandwidth", "1 GB/s"});
    cluster.AwaitWorker(name);
    cluster.Submit(absl::Substitute(
        "CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = '$0', host = '$0', "
        "tags.site = '$0', max_delay = '0 SEC', header = false)",
        name));
  }

  void Send(const std::string& edge, absl::string_view rows) const {
    ASSERT_OK(WriteAll(pipes.at(edge).number(), rows, "a pipe"));
  }

  std::vector<std::string> Finish(const std::string& query) {
    pipes.clear();
    cluster.AwaitState(query, "finished");
    return Lines(cluster.folder().Read(query + ".csv"));
  }

  // Until the query's operator on the cloud worker that begins so has this many users.
  void AwaitSharing(const std::string& query, const std::string& beginning, int users) const {
    const auto is_it = [&](const Json& entry) {
      const std::string remark = entry["connection"].is_null() ? "" : entry["connection"].text();
      return entry["worker"].text() == "cloud" &&
             absl::StartsWith(entry["operator"].text(), beginning) &&
             (users == 1 ? remark.empty()
                         : absl::StartsWith(remark, absl::StrCat("shared by ", users)));
    };
    EXPECT_TRUE(Eventually([&] {
      return std::ranges::any_of(cluster.StatusOf(query)["operators"].elements(), is_it);
    })) << cluster.Nebuli({"status", query}).output;
  }

  static std::string Count(int first, int end) {
    std::string rows;
    for (int row = first; row < end; ++row) absl::StrAppend(&rows, row, ",", row, "\n");
    return rows;
  }

  TcpRelay link;
  Cluster cluster;
  std::map<std::string, FileDescriptor> pipes;
};

constexpr const char* kTotal = "SELECT start, SUM(n) FROM s WINDOW TUMBLING(ts, SIZE 1 SEC)";
constexpr const char* kRows = "SELECT ts, n FROM s";

TEST_F(GlobalPlanTest, EqualRowsCrossALinkOnce) {
  cluster.Submit(Named("one", kRows) + Named("two", kRows) + Named("three", kRows));
  const std::string rows = Count(0, 100'000);
  Send("a", rows);
  for (const char* query : {"one", "two", "three"}) EXPECT_TRUE(Finish(query) == Lines(rows));
  const int64_t each = cluster.StatusOf("two")["links"].elements().at(0)["bytes"].number();
  EXPECT_GT(link.bytes(), each);
  EXPECT_LT(link.bytes(), each + (each / 10));
}

TEST_F(GlobalPlanTest, QueriesComeAndGoOnASharedLink) {
  cluster.Submit(Named("first", kRows));
  Send("a", "1,1\n");
  cluster.AwaitCount("first", "rows_out", 1);
  FileDescriptor failing_sink = cluster.folder().MakePipe("pipe");
  cluster.Submit(Named("later", kRows) +
                 absl::StrCat(kRows, " INTO File(file_path = 'pipe') SET(name = 'failing')"));
  AwaitSharing("later", "Receive", 3);
  failing_sink = FileDescriptor();
  Send("a", "2,2\n");
  cluster.AwaitState("failing", "failed");
  cluster.AwaitCount("first", "rows_out", 2);
  cluster.Do({"stop", "first"});
  Send("a", "3,3\n");
  EXPECT_THAT(Finish("later"), ElementsAre("2,2", "3,3"));
  EXPECT_EQ(cluster.folder().Read("first.csv"), "1,1\n2,2\n");
}

TEST_F(GlobalPlanTest, AQueryThatHasItsRowsLeavesTheOthersRunning) {
  cluster.Submit(Named("all", kTotal) + Named("brief", absl::StrCat(kTotal, " LIMIT 1")));
  AwaitSharing("brief", "Final aggregate", 2);
  Send("a", "100,1\n1100,2\n");
  cluster.AwaitState("brief", "finished");
  Send("a", "1200,4\n");
  EXPECT_THAT(Finish("all"), ElementsAre("0,1", "1000,6"));
  EXPECT_THAT(Finish("brief"), ElementsAre("0,1"));
}

TEST_F(GlobalPlanTest, SharingOutlastsAnEdgeThatComesAndGoes) {
  cluster.Submit(Named("first", kTotal));
  Send("a", "100,1\n");
  cluster.AwaitCount("first", "rows_in", 1);
  cluster.Submit(Named("large",
                       "SELECT start, SUM(n) AS total FROM s "
                       "WINDOW TUMBLING(ts, SIZE 1 SEC) HAVING total > 5"));
  AddEdge("b");
  AwaitSharing("large", "Final aggregate", 2);
  Send("b", "200,10\n1200,20\n");
  Send("a", "1100,2\n");
  cluster.AwaitCount("first", "rows_in", 4);
  cluster.Submit(Named("last", kTotal));
  AwaitSharing("last", "Final aggregate", 3);

  cluster.Do({"drain", "b"});
  cluster.KillWorker("b");
  Send("a", "2100,4\n3100,8\n");
  EXPECT_THAT(Finish("first"), ElementsAre("0,11", "1000,22", "2000,4", "3000,8"));
  EXPECT_THAT(Finish("large"), ElementsAre("1000,22", "3000,8"));
  EXPECT_THAT(Finish("last"), ElementsAre("2000,4", "3000,8"));
}

TEST_F(GlobalPlanTest, OneMovesAwayAndTheOthersGoOnSharing) {
  cluster.Submit(Named("one", kTotal) + Named("two", kTotal) + Named("mover", kTotal));
  Send("a", "100,1\n");
  cluster.AwaitCount("mover", "rows_in", 1);
  cluster.Do({"move", "mover", "--placement", "cloud"});
  AwaitSharing("one", "Final aggregate", 2);
  AwaitSharing("mover", "Aggregate", 1);
  Send("a", "200,2\n");
  for (const char* query : {"one", "two", "mover"}) EXPECT_THAT(Finish(query), ElementsAre("0,3"));
  EXPECT_EQ(cluster.StatusOf("one")["moves"].number(), 0);
}

TEST_F(GlobalPlanTest, AllPartsOfASplitOperatorBeginWithTheSameWindow) {
  AddEdge("b");
  const std::string by_site =
      "SELECT start, site, SUM(n) FROM s GROUP BY site WINDOW TUMBLING(ts, SIZE 1 SEC)";
  cluster.Submit(Named("first", by_site, "placement = 'fog'"));
  Send("a", "100,1\n");
  Send("b", "1100,10\n");
  cluster.AwaitCount("first", "rows_in", 2);
  cluster.Submit(Named("later", by_site, "placement = 'fog'"));
  Send("a", "1100,2\n2100,4\n");
  Send("b", "2100,20\n");
  EXPECT_THAT(Finish("later"), UnorderedElementsAre("2000,a,4", "2000,b,20"));
}

TEST_F(GlobalPlanTest, ALaterQueryOpensASourceThatHasEndedAnew) {
  AddEdge("b");
  cluster.Submit(Named("first", kTotal));
  Send("a", "100,1\n1100,2\n");
  Send("b", "200,10\n");
  cluster.AwaitCount("first", "rows_in", 3);
  pipes.erase("b");
  cluster.AwaitCount("first", "rows_out", 1);

  std::filesystem::remove(cluster.folder().path() / "b");
  pipes["b"] = cluster.folder().MakePipe("b");
  cluster.Submit(Named("later", kTotal));
  Send("a", "2100,4\n");
  Send("b", "2200,20\n");
  EXPECT_THAT(Finish("first"), ElementsAre("0,11", "1000,2", "2000,4"));
  EXPECT_THAT(Finish("later"), ElementsAre("2000,24"));
}

TEST_F(GlobalPlanTest, AStalledQueryKeepsNoOtherFromMoving) {
  FileDescriptor stalled_sink = cluster.folder().MakePipe("stalled.csv");
  cluster.Submit(Named("stalled", kRows) + Named("quick", kRows));
  constexpr int kEach = 200'000;
  for (int round = 0; round < 3; ++round) {
    Send("a", Count(round * kEach, (round + 1) * kEach));
    cluster.Do({"move", "quick"});
  }
  const std::string rows = Count(0, 3 * kEach);
  EXPECT_TRUE(Finish("quick") == Lines(rows));
  EXPECT_EQ(cluster.StatusOf("stalled")["state"].text(), "running");
  EXPECT_TRUE(cluster.folder().ReadPipe("stalled.csv", std::move(stalled_sink)) == rows);
  cluster.AwaitState("stalled", "finished");
}

}  // namespace
}  // namespace nes::test
