// The daemons' flags, and what they refuse.
#include "absl/strings/match.h"
#include "gmock/gmock.h"

#include "tests/support/cluster.h"
#include "tests/support/tcp_server.h"

namespace nes::test {
namespace {

using testing::HasSubstr;

TEST(Daemons, TakeSettingsFromAFileAndFlagsWin) {
  Cluster cluster;
  cluster.folder().Write("worker.yaml",
                         "name: ignored\ntier: sensor\nthreads: 3\ndownstream: [left, right]\n");
  cluster.StartWorker("probe", {"--config", "worker.yaml"});
  cluster.AwaitWorker("probe");
  const Json probe =
      Json(cluster.Nebuli({"topology", "--json"}).output)["workers"].elements().at(1);
  EXPECT_EQ(probe["name"].text(), "probe");
  EXPECT_EQ(probe["tier"].text(), "sensor");
  EXPECT_EQ(probe["threads"].number(), 3);
  EXPECT_EQ(probe["downstream"].elements().size(), 2);
}

TEST(Daemons, NameWhatIsWrongWithTheirSettings) {
  const Folder folder;
  folder.Write("typo.yaml", "name: a\nthreds: 2\n");
  folder.Write("broken.yaml", "listen: [\n");
  const std::vector<std::pair<Arguments, std::string>> cases = {
      {{"nes-worker", "--config", "typo.yaml"},
       "typo.yaml:2:1: Unknown setting 'threds'. Did you mean `threads`?"},
      {{"nes-coordinator", "--config", "broken.yaml"}, "broken.yaml:2:1:"},
      {{"nes-coordinator", "--config", "absent.yaml"}, "absent.yaml"},
      {{"nes-coordinator", "--listen", "7420"}, "Write HOST:PORT"},
      {{"nes-coordinator", "--move-after", "1m"}, "from 1 to 86400 without a unit, not '1m'"},
      {{"nes-coordinator", "--worker-wait", "nan"}, "Give a number from 0 to 3600"},
      {{"nes-coordinator", "--overload", "0.7"}, "--overload requires --move-after"},
      {{"nes-worker"}, "--name is required"},
      {{"nes-worker", "--nmae", "a"}, "Did you mean `--name`?"},
      {{"nes-worker", "--name", "a b"}, "cannot name a worker"},
      {{"nes-worker", "--name", "a", "--files", "absent"}, "'absent' is not a folder"},
  };
  for (const auto& [command, message] : cases) {
    const Outcome outcome = RunToEnd(folder, command);
    EXPECT_EQ(outcome.status, 1) << message;
    EXPECT_THAT(outcome.errors, HasSubstr(message));
  }
}

TEST(Daemons, RefuseAPortOrANameThatIsTaken) {
  Cluster cluster;
  const Outcome second =
      RunToEnd(cluster.folder(), {"nes-coordinator", "--listen", cluster.address()});
  EXPECT_EQ(second.status, 1);
  EXPECT_THAT(second.errors, HasSubstr("Cannot listen on " + cluster.address()));

  cluster.StartWorker("edge");
  cluster.AwaitWorker("edge");
  const Process twin(cluster.folder().path(),
                     {"nes-worker", "--name", "edge", "--coordinator", cluster.address()});
  EXPECT_TRUE(Eventually(
      [&] { return absl::StrContains(twin.errors(), "Another worker is called `edge`"); }));
}

TEST(Daemons, NameAWorkerThatNeverComes) {
  const Cluster cluster({"--worker-wait", "0.1"});
  const Outcome outcome = cluster.Nebuli({"submit", "-e", R"(
      CREATE WORKER 'edge';
      CREATE LOGICAL SOURCE s(n INT64);
      CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = 'a.csv');
      SELECT n FROM s)"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors, HasSubstr("Worker `edge` has not registered."));
}

TEST(Daemons, AreNamedWhenTheyCannotBeReached) {
  const TcpServer closed;
  const std::string gone = "127.0.0.1:" + std::to_string(closed.port());
  const Outcome outcome = RunToEnd(Folder(), {"nebuli", "-s", gone, "status"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors, HasSubstr("Cannot reach a coordinator at " + gone));
}

TEST(Daemons, AreDialledAgainIfTheyAreNotUpYet) {
  const TcpServer server;
  server.Listen();
  const Folder folder;
  const Process client(folder.path(),
                       {"nebuli", "-s", "127.0.0.1:" + std::to_string(server.port()), "status"});
  TcpServer::Reset(server.Accept());
  EXPECT_GE(server.Accept().number(), 0);
}

TEST(Daemons, KeepQueriesInsideTheWorkersFolder) {
  Cluster cluster;
  cluster.folder().Write("secret.csv", "1\n");
  cluster.folder().Write("shared/open.csv", "2\n");
  cluster.StartWorker("edge", {"--files", "shared"});
  const auto read = [&](const std::string& path) {
    return cluster.Nebuli({"submit", "-e",
                           "CREATE OR REPLACE LOGICAL SOURCE s(n INT64);"
                           "CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = '" +
                               path + "'); SELECT n FROM s"});
  };
  EXPECT_EQ(read("open.csv").output, "n\n2\n");
  EXPECT_THAT(read("../secret.csv").errors, HasSubstr("'../secret.csv' lies outside"));
}

}  // namespace
}  // namespace nes::test
