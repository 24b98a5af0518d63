// What the coordinator wants of a durable query holds, whoever is away or restarts meanwhile.
#include <filesystem>

#include "gmock/gmock.h"

#include "tests/cluster/durable_cluster.h"

namespace nes::test {
namespace {

using testing::HasSubstr;

class ReconcilingTest : public DurableCluster {
 protected:
  void RestartCoordinator() {
    cluster.KillCoordinator();
    cluster.StartCoordinator(kCoordinatorFlags);
  }

  // Or, on a slow machine, until that is over.
  void AwaitStopping(const Process& command) const {
    EXPECT_TRUE(Eventually([&] {
      return command.has_ended() ||
             absl::StrContains(cluster.Nebuli({"status", "rows"}).output, "It is being stopped");
    }));
  }

  static std::string OnEdge(const std::string& name, const std::string& path) {
    return absl::Substitute(
        "$0 INTO File(file_path = '$2', header = false, host = 'edge') SET(name = '$1');", kRows,
        name, path);
  }
};

TEST_F(ReconcilingTest, AWorkerThatHasDeliveredAllMayBeWiped) {
  cluster.StartWorker("brief", {"--downstream", "cloud", "--data-dir", "brief.d"});
  cluster.folder().Write("brief.csv", "1,1\n");
  cluster.Submit(
      "CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = 'brief.csv', host = 'brief', "
      "tags.site = 'south');" +
      Named("rows", kRows));
  AwaitFile("rows", "1,1\n");
  cluster.Do({"drain", "brief"});
  cluster.KillWorker("brief");
  RestartCoordinator();
  cluster.StartWorker("brief", {"--downstream", "cloud", "--data-dir", "empty.d"});
  cluster.AwaitWorker("brief");
  Send("2,2\n");
  Finish("rows");
  EXPECT_EQ(cluster.StatusOf("rows")["rows_in"].number(), 2);
}

TEST_F(ReconcilingTest, AQueryStoppedInAWorkersAbsenceDoesNotRunThereAgain) {
  cluster.Submit(OnEdge("rows", "rows.csv"));
  Send("1,1\n");
  AwaitFile("rows", "1,1\n");
  cluster.KillWorker("edge");
  cluster.Do({"stop", "rows"});
  Send("2,2\n");
  StartEdge();
  cluster.Submit(OnEdge("next", "next.csv"));
  AwaitFile("next", "2,2\n");
  EXPECT_EQ(cluster.folder().Read("rows.csv"), "1,1\n");
}

TEST_F(ReconcilingTest, AStopOutlastsTheCoordinator) {
  cluster.Submit(Named("rows", kRows));
  cluster.KillWorker("edge");
  const Process stop(cluster.folder().path(), cluster.NebuliCommand({"stop", "rows"}));
  AwaitStopping(stop);
  RestartCoordinator();
  cluster.AwaitState("rows", "stopped");
}

TEST_F(ReconcilingTest, AScriptThatIsSubmittedAgainChangesNothing) {
  const std::string script =
      "CREATE OR REPLACE LOGICAL SOURCE s(ts INT64, n INT64);"
      "CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = 'pipe', host = 'edge');" +
      Named("rows", kRows, "replace = TRUE");
  cluster.Submit(script);
  EXPECT_THAT(cluster.Submit(script), HasSubstr("running already"));
  cluster.KillWorker("edge");
  RestartCoordinator();
  EXPECT_THAT(cluster.Submit(script), HasSubstr("running already"));
  EXPECT_THAT(cluster.Nebuli({"topology"}).output, HasSubstr("edge"));
}

TEST_F(ReconcilingTest, AReplacementOutlastsAWorkersRestartWhileTheOldOneDrains) {
  cluster.Submit(Named("rows", kRows));
  cluster.KillWorker("edge");
  cluster.folder().Write("near.csv", "n\n7\n");
  const std::string select = "SELECT * FROM File(file_path = 'near.csv', host = 'cloud')";
  const std::string sink = " INTO File(file_path = 'new.csv') SET(name = 'rows', replace = TRUE)";
  Process submit(cluster.folder().path(), cluster.NebuliCommand({"submit", "-e", select + sink}));
  AwaitStopping(submit);
  cluster.KillWorker("cloud");
  StartCloud();
  EXPECT_EQ(submit.Wait().status, 0);
  AwaitFile("new", "n\n7\n");
}

TEST_F(ReconcilingTest, StoppingOneQueryDoesNotEndTheSourceOfAHaltedOne) {
  const std::filesystem::path& root = cluster.folder().path();
  std::filesystem::create_directory(root / "usb");
  cluster.Submit(OnEdge("halted", "usb/rows.csv") + OnEdge("other", "other.csv"));
  Send("1,1\n");
  AwaitFile("usb/rows", "1,1\n");
  cluster.KillWorker("edge");
  std::filesystem::rename(root / "usb", root / "away");
  StartEdge();
  cluster.AwaitStatus("halted", "It has halted");
  cluster.Do({"stop", "other"});
  cluster.KillWorker("edge");
  std::filesystem::rename(root / "away", root / "usb");
  StartEdge();
  Send("2,2\n");
  AwaitFile("usb/rows", "1,1\n2,2\n");
}

TEST_F(ReconcilingTest, ARunRefusesACoordinatorsDirectory) {
  cluster.KillCoordinator();
  const Outcome run = RunToEnd(
      cluster.folder(), {"nebuli", "run", "--data-dir", "coordinator.d", "-e", "SHOW SINKS"});
  EXPECT_THAT(run.errors, HasSubstr("belongs to a coordinator"));
  cluster.StartCoordinator(kCoordinatorFlags);
  cluster.Submit(Named("rows", kRows));
}

}  // namespace
}  // namespace nes::test
