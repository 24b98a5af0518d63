// Queries on one live source: they have one connection, and each gives what it would give alone.
#include <unistd.h>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "gmock/gmock.h"

#include "tests/support/cluster.h"
#include "tests/support/named_query.h"
#include "tests/support/status_assertions.h"
#include "tests/support/tcp_server.h"

namespace nes::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// The server accepts one client, so a query with a connection of its own would get nothing.
class SharingTest : public testing::Test {
 protected:
  void SetUpSource(const std::string& host, const Arguments& flags = {}) {
    cluster.StartWorker("cloud", flags);
    cluster.StartWorker("edge", {"--downstream", "cloud"});
    cluster.AwaitWorker("cloud");
    cluster.AwaitWorker("edge");
    server.Listen();
    address = absl::Substitute("socket_host = '127.0.0.1', socket_port = $0, host = '$1'",
                               server.port(), host);
    cluster.Submit(absl::Substitute(
        "CREATE LOGICAL SOURCE s(ts INT64 NOT NULL, n INT64);"
        "CREATE PHYSICAL SOURCE FOR s TYPE TCP SET($0, max_delay = '0 SEC', header = false)",
        address));
  }

  void Send(absl::string_view rows) {
    if (client.number() < 0) client = server.Accept();
    ASSERT_OK(WriteAll(client.number(), rows, "the worker"));
  }

  std::vector<std::string> RowsOf(const std::string& query) const {
    return Lines(cluster.folder().Read(query + ".csv"));
  }

  std::vector<std::string> Finish(const std::string& query) {
    client = FileDescriptor();
    cluster.AwaitState(query, "finished");
    return RowsOf(query);
  }

  // Starts `quick`, and `stalled` with a sink that nobody reads, and sends them many rows.
  std::string FloodBesideAStalledQuery() {
    stalled_sink = cluster.folder().MakePipe("stalled.csv");
    cluster.Submit(Named("stalled", "SELECT * FROM s") + Named("quick", "SELECT * FROM s"));
    std::string rows;
    for (int row = 0; row < 1'500'000; ++row) absl::StrAppend(&rows, row, ",", row % 1000, "\n");
    Send(rows);
    Finish("quick");
    EXPECT_TRUE(cluster.folder().Read("quick.csv") == rows);
    EXPECT_EQ(cluster.StatusOf("stalled")["state"].text(), "running");
    return rows;
  }

  std::string ReadStalledSink() {
    return cluster.folder().ReadPipe("stalled.csv", std::move(stalled_sink));
  }

  Cluster cluster;
  TcpServer server;
  std::string address;
  FileDescriptor client;
  FileDescriptor stalled_sink;
};

constexpr const char* kSliding =
    "SELECT start, SUM(n) FROM s WINDOW SLIDING(ts, SIZE 2 SEC, ADVANCE BY 1 SEC)";

class SharedAggregateTest : public SharingTest, public testing::WithParamInterface<std::string> {};

TEST_P(SharedAggregateTest, ALaterQueryJoinsAtTheNextWholeWindowAndOutlivesTheFirst) {
  SetUpSource(GetParam());
  cluster.Submit(Named("first", kSliding));
  Send("500,1\n1500,2\n2500,4\n");
  cluster.AwaitCount("first", "rows_in", 3);
  cluster.Submit(Named("later", kSliding) + Named("mover", kSliding) +
                 Named("rows", "SELECT n FROM s WHERE n > 8"));
  Send("2600,8\n3500,16\n4500,32\n");
  for (const char* query : {"later", "mover"}) cluster.AwaitCount(query, "rows_in", 3);
  cluster.AwaitCount("first", "rows_out", 3);
  EXPECT_THAT(cluster.Nebuli({"status", "later"}).output, HasSubstr("shared by 3"));

  cluster.Do({"stop", "first"});
  cluster.Do({"move", "mover", "--placement", "cloud"});
  Send("4600,64\n5500,128\n");
  EXPECT_THAT(Finish("later"), ElementsAre("3000,112", "4000,224", "5000,128"));
  EXPECT_THAT(Finish("mover"), ElementsAre("3000,112", "4000,224", "5000,128"));
  EXPECT_THAT(Finish("rows"), ElementsAre("16", "32", "64", "128"));
  EXPECT_THAT(RowsOf("first"), ElementsAre("0,3", "1000,14", "2000,28"));
  EXPECT_EQ(cluster.StatusOf("first")["rows_in"].number(), 6);
  EXPECT_EQ(cluster.StatusOf("mover")["rows_in"].number(), 5);
}

INSTANTIATE_TEST_SUITE_P(Hosts, SharedAggregateTest, testing::Values("cloud", "edge"),
                         [](const auto& info) { return info.param; });

TEST_F(SharingTest, AJoinRunsOnceAndReadsItsSourceOnBothSides) {
  SetUpSource("cloud");
  const std::string join =
      "SELECT start, a.n, b.n FROM s a JOIN s b ON a.n < b.n WINDOW TUMBLING(ts, SIZE 1 SEC)";
  cluster.Submit(Named("first", join));
  Send("100,1\n200,2\n");
  cluster.AwaitCount("first", "rows_in", 4);
  cluster.Submit(Named("later", join));
  Send("1100,3\n1200,4\n");
  EXPECT_THAT(Finish("first"), ElementsAre("0,1,2", "1000,3,4"));
  EXPECT_THAT(Finish("later"), ElementsAre("1000,3,4"));
}

TEST_F(SharingTest, EachQueryHasOnlyItsOwnFaults) {
  SetUpSource("cloud");
  cluster.Submit(Named("times", "SELECT ts FROM s") + Named("values", "SELECT n FROM s") +
                 Named("failing", "SELECT 1 / (ts - 2) FROM s") +
                 Named("brief", "SELECT ts FROM s LIMIT 1"));
  Send("1,10\nx,20\n2,y\n3,4,5\n");
  cluster.AwaitState("failing", "failed");
  cluster.AwaitState("brief", "finished");
  Send("4,40\n");
  EXPECT_THAT(Finish("times"), ElementsAre("1", "2", "4"));
  EXPECT_THAT(Finish("values"), ElementsAre("10", "20", "", "40"));
  EXPECT_EQ(cluster.StatusOf("times")["bad_rows"].number(), 2);
  EXPECT_EQ(cluster.StatusOf("values")["bad_rows"].number(), 1);
}

TEST_F(SharingTest, TheConnectionLastsFromTheFirstQueryToTheLast) {
  SetUpSource("edge");
  cluster.Submit(Named("one", kSliding) + Named("two", "SELECT n FROM s"));
  Send("1,1\n");
  cluster.Do({"stop", "one"});
  Send("2,2\n");
  cluster.AwaitCount("two", "rows_out", 2);
  cluster.Do({"stop", "two"});
  char byte = 0;
  EXPECT_EQ(read(client.number(), &byte, 1), 0);

  client = FileDescriptor();
  cluster.Submit(Named("three", kSliding));
  Send("3,3\n");
  EXPECT_THAT(Finish("three"), ElementsAre("0,3"));
}

TEST_F(SharingTest, ALaterQueryTakesOverInferredColumns) {
  SetUpSource("edge");
  const std::string source = absl::StrCat(" FROM TCP(", address, ")");
  Process first(cluster.folder().path(),
                cluster.NebuliCommand({"submit", "-e", Named("first", "SELECT a" + source)}));
  Send("{\"a\": 1, \"b\": \"x\"}\n");
  ASSERT_EQ(first.Wait().status, 0);
  cluster.AwaitCount("first", "rows_in", 1);
  cluster.Submit(Named("later", "SELECT b" + source));
  Send("{\"a\": 2, \"b\": \"y\"}\n");
  EXPECT_THAT(Finish("first"), ElementsAre("1", "2"));
  EXPECT_THAT(Finish("later"), ElementsAre("y"));
}

TEST_F(SharingTest, AStalledQueryHoldsUpNoOtherAndCatchesUp) {
  SetUpSource("cloud", {"--threads", "1"});
  const std::string rows = FloodBesideAStalledQuery();
  EXPECT_TRUE(Eventually([&] {
    return absl::StrContains(cluster.Nebuli({"status", "stalled"}).output, "MB behind");
  }));
  EXPECT_TRUE(ReadStalledSink() == rows);
  cluster.AwaitState("stalled", "finished");
}

TEST_F(SharingTest, OneThatLagsBeyondTheQuotaFailsAlone) {
  SetUpSource("cloud", {"--threads", "1", "--spool-quota", "1 MB"});
  const std::string rows = FloodBesideAStalledQuery();
  EXPECT_TRUE(absl::StartsWith(rows, ReadStalledSink()));
  cluster.AwaitState("stalled", "failed");
  EXPECT_THAT(cluster.StatusOf("stalled")["error"].text(), HasSubstr("--spool-quota"));
}

}  // namespace
}  // namespace nes::test
