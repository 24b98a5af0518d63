// Daemons with data directories are killed and cut off, and their queries lose and double nothing.
#include <filesystem>
#include <fstream>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"

#include "tests/cluster/durable_cluster.h"

namespace nes::test {
namespace {

using testing::HasSubstr;

using DurabilityTest = DurableCluster;

TEST_F(DurabilityTest, OpenWindowsOutlastTheDeathOfAll) {
  cluster.Submit(Named("total", kTotal) + Named("rows", kRows));
  Send("n,ts\n1,100\n2,1100\n");
  cluster.AwaitCount("total", "rows_in", 2);
  cluster.KillWorker("edge");
  cluster.KillWorker("cloud");
  cluster.KillCoordinator();

  cluster.StartCoordinator(kCoordinatorFlags);
  StartEdge();
  StartCloud();
  Send("4,1200\n8,2100\n");  // In the order of the header from before.
  cluster.AwaitCount("total", "rows_in", 4);
  Finish("total");
  Finish("rows");
  AwaitFile("total", "0,north,1\n1000,north,6\n2000,north,8\n");
  AwaitFile("rows", "100,1\n1100,2\n1200,4\n2100,8\n");
  EXPECT_EQ(cluster.StatusOf("total")["rows_out"].number(), 3);
  EXPECT_TRUE(cluster.StatusOf("total")["durable"].boolean());
}

TEST_F(DurabilityTest, AnEdgeThatBootsCutOffComputesAndCatchesUp) {
  cluster.Submit(Named("total", kTotal));
  Send("100,1\n1100,2\n");
  AwaitFile("total", "0,north,1\n");
  link.Cut();
  cluster.AwaitStatus("total", "cloud has had no link from edge for");
  cluster.KillCoordinator();
  cluster.KillWorker("edge");
  StartEdge();
  // More than the pipe holds, so the edge must be reading.
  std::string rows;
  for (int row = 0; row < 100'000; ++row) absl::StrAppend(&rows, 2000 + (row / 50), ",1\n");
  Send(rows);
  EXPECT_EQ(cluster.folder().Read("total.csv"), "0,north,1\n");

  link.Mend();
  AwaitFile("total", "0,north,1\n1000,north,2\n2000,north,50000\n");
  cluster.StartCoordinator(kCoordinatorFlags);
  Finish("total");
  EXPECT_EQ(cluster.StatusOf("total")["rows_in"].number(), 100'002);
}

TEST_F(DurabilityTest, BeyondItsQuotaAnEdgePushesBack) {
  cluster.KillWorker("edge");
  StartEdge({"--spool-quota", "1 MB"});
  link.Cut();
  constexpr int kCount = 2'000'000;
  std::string rows;
  for (int row = 0; row < kCount; ++row) absl::StrAppend(&rows, row, ",1\n");
  cluster.folder().Write("many.csv", rows);
  cluster.Submit(Named("rows", "SELECT * FROM File(file_path = 'many.csv', host = 'edge')"));
  cluster.AwaitStatus("rows", "MB on disk");
  cluster.AwaitStatus("rows", "no link from edge");
  EXPECT_LT(cluster.StatusOf("rows")["rows_in"].number(), kCount / 2);
  link.Mend();
  cluster.AwaitState("rows", "finished");
  EXPECT_TRUE(cluster.folder().Read("rows.csv") == rows);
}

TEST_F(DurabilityTest, AStoppedQueryStaysStoppedAndLeavesNothingToItsNamesake) {
  cluster.Submit(Named("total", kTotal));
  Send("100,1\n");
  cluster.AwaitCount("total", "rows_in", 1);
  cluster.KillWorker("edge");
  cluster.AwaitStatus("total", "Worker `edge` has been out of reach");
  cluster.Do({"stop", "total"});
  cluster.KillCoordinator();
  cluster.StartCoordinator(kCoordinatorFlags);
  EXPECT_EQ(cluster.StatusOf("total")["state"].text(), "stopped");

  StartEdge();
  cluster.Submit(Named("total", kTotal));
  Send("200,2\n");
  cluster.AwaitCount("total", "rows_in", 1);
  Finish("total");
  AwaitFile("total", "0,north,2\n");
}

TEST_F(DurabilityTest, SubmittingItAgainChangesNothing) {
  cluster.Submit(Named("total", kTotal));
  Send("100,1\n");
  cluster.KillCoordinator();
  cluster.StartCoordinator(kCoordinatorFlags);
  EXPECT_THAT(cluster.Submit(Named("total", kTotal)), HasSubstr("total is running already"));
  EXPECT_THAT(cluster.Nebuli({"submit", "-e", Named("total", kRows)}).errors,
              HasSubstr("Another query called `total` is running"));
  Send("200,2\n");
  Finish("total");
  AwaitFile("total", "0,north,3\n");
}

TEST_F(DurabilityTest, AWipedWorkerFailsItsQueries) {
  cluster.Submit(Named("rows", kRows));
  cluster.KillWorker("edge");
  std::filesystem::remove_all(cluster.folder().path() / "edge.d");
  StartEdge();
  cluster.AwaitState("rows", "failed");
  cluster.AwaitStatus("rows", "without its data directory");
}

TEST_F(DurabilityTest, AQueryThatCannotGoOnKeepsItsData) {
  cluster.Submit(Named("total", kTotal));
  Send("100,1\n");
  cluster.AwaitCount("total", "rows_in", 1);
  cluster.KillWorker("edge");
  const std::filesystem::path folder = cluster.folder().path();
  std::filesystem::rename(folder / "pipe", folder / "elsewhere");
  StartEdge();
  cluster.AwaitStatus("total", "has halted on worker `edge`");

  cluster.KillWorker("edge");
  std::filesystem::rename(folder / "elsewhere", folder / "pipe");
  StartEdge();
  Send("200,2\n");
  cluster.AwaitCount("total", "rows_in", 2);
  Finish("total");
  AwaitFile("total", "0,north,3\n");
}

TEST_F(DurabilityTest, AFollowedFileIsFoundAfterItsRotation) {
  cluster.folder().Write("log.csv", "a,b\n1,2\n3,");
  cluster.Submit(
      Named("rows", "SELECT b, a FROM File(file_path = 'log.csv', follow = TRUE, host = 'edge')"));
  AwaitFile("rows", "2,1\n");
  cluster.KillWorker("edge");
  const std::filesystem::path folder = cluster.folder().path();
  std::ofstream(folder / "log.csv", std::ios::app) << "4\n";
  std::filesystem::rename(folder / "log.csv", folder / "log.csv.1");
  cluster.folder().Write("log.csv", "b,a\n6,5\n");
  StartEdge();
  AwaitFile("rows", "2,1\n4,3\n6,5\n");
}

TEST_F(DurabilityTest, ADataDirectoryHasOneOwner) {
  const auto refusal = [&](const Arguments& command) {
    const Outcome outcome = RunToEnd(cluster.folder(), command);
    EXPECT_EQ(outcome.status, 1);
    return outcome.errors;
  };
  EXPECT_THAT(refusal({"nes-worker", "--name", "edge", "--coordinator", cluster.address(),
                       "--data-dir", "edge.d"}),
              HasSubstr("Another process is using"));
  EXPECT_THAT(
      refusal({"nes-coordinator", "--listen", "127.0.0.1:0", "--data-dir", "coordinator.d"}),
      HasSubstr("Another process is using"));
  cluster.Submit(Named("rows", kRows));
  Send("1,1\n");
  AwaitFile("rows", "1,1\n");
  cluster.KillWorker("edge");
  EXPECT_THAT(refusal({"nes-worker", "--name", "other", "--coordinator", cluster.address(),
                       "--data-dir", "edge.d"}),
              HasSubstr("belongs to worker `edge`"));

  cluster.KillCoordinator();
  cluster.StartCoordinator({"--data-dir", "another.d"});
  const Process& edge = cluster.StartWorker("edge", {"--data-dir", "edge.d"});
  EXPECT_TRUE(
      Eventually([&] { return absl::StrContains(edge.errors(), "another data directory"); }));
}

TEST_F(DurabilityTest, AWorkerWithoutADataDirectoryIsPointedOut) {
  cluster.KillWorker("edge");
  cluster.StartWorker("edge", {"--downstream", "cloud"});
  EXPECT_THAT(cluster.Submit(Named("rows", kRows)), HasSubstr("there is no --data-dir on `edge`"));
  cluster.KillCoordinator();
  cluster.StartCoordinator(kCoordinatorFlags);
  cluster.AwaitStatus("rows", "was not durable");
}

}  // namespace
}  // namespace nes::test
