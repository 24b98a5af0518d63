// Queries that are followed, stopped, and hit by failures.
#include <csignal>

#include "absl/strings/match.h"
#include "gmock/gmock.h"

#include "tests/support/cluster.h"
#include "tests/support/status_assertions.h"

namespace nes::test {
namespace {

using testing::HasSubstr;

class ClusterLifecycle : public testing::Test {
 protected:
  void SetUp() override {
    cluster.StartWorker("cloud");
    cluster.StartWorker("edge", {"--downstream", "cloud"});
    const Outcome defined = Submit(R"(
        CREATE LOGICAL SOURCE live(ts INT64 NOT NULL, n INT64 NOT NULL);
        CREATE PHYSICAL SOURCE FOR live TYPE File SET(file_path = 'pipe', host = 'edge'))");
    ASSERT_EQ(defined.status, 0) << defined.errors;
  }

  Outcome Submit(const std::string& sql) const { return cluster.Nebuli({"submit", "-e", sql}); }
  void Send(absl::string_view rows) const { ASSERT_OK(WriteAll(pipe.number(), rows, "the pipe")); }

  bool Becomes(const std::string& file, const std::string& content) const {
    return Eventually([&] { return cluster.folder().Read(file) == content; });
  }

  bool Reaches(const std::string& state) const {
    return Eventually([&] { return cluster.StatusOf("copy")["state"].text() == state; });
  }

  void StartCopying() const {
    cluster.folder().Write("out.csv", "");
    const Outcome started =
        Submit("SELECT n FROM live INTO File(file_path = 'out.csv') SET(name = 'copy')");
    ASSERT_EQ(started.status, 0) << started.errors;
    Send("0,1\n");
    ASSERT_TRUE(Becomes("out.csv", "n\n1\n"));
  }

  Cluster cluster;
  FileDescriptor pipe = cluster.folder().MakePipe("pipe");
};

TEST_F(ClusterLifecycle, TailFollowsUntilStop) {
  StartCopying();
  Process tail(cluster.folder().path(), cluster.NebuliCommand({"tail", "copy"}));
  ASSERT_TRUE(Eventually([&] { return tail.output() == "n\n"; }));
  Send("0,2\n0,3\n");
  ASSERT_TRUE(Eventually([&] { return tail.output() == "n\n2\n3\n"; }));

  const Outcome stopped = cluster.Nebuli({"stop", "copy"});
  EXPECT_EQ(stopped.status, 0);
  EXPECT_EQ(stopped.errors, "copy stopped: 3 rows in, 3 out.\n");
  EXPECT_EQ(tail.Wait().status, 0);
  EXPECT_EQ(cluster.folder().Read("out.csv"), "n\n1\n2\n3\n");
}

TEST_F(ClusterLifecycle, WindowsCloseWhileTheSourceStaysOpenAndLateRowsAreCounted) {
  ASSERT_EQ(Submit(R"(SELECT start, SUM(n) AS total FROM live WHERE n > 0
                      WINDOW TUMBLING(ts, SIZE 10 SEC)
                      INTO File(file_path = 'out.csv') SET(name = 'copy'))")
                .status,
            0);
  // The third row is within the second that a live source allows. The filter drops the last one,
  // which still moves time on.
  Send("1000,1\n10999,2\n9000,4\n11000,0\n");
  ASSERT_TRUE(Becomes("out.csv", "start,total\n0,5\n"));
  Send("9999,8\nnonsense\n21000,16\n");
  ASSERT_TRUE(Becomes("out.csv", "start,total\n0,5\n10000,2\n"));

  const Outcome stopped = cluster.Nebuli({"stop", "copy"});
  EXPECT_THAT(stopped.errors, HasSubstr("max_delay = '2 SEC'"));
  EXPECT_THAT(stopped.errors, HasSubstr("1 bad record skipped, first on line 6"));
  EXPECT_EQ(cluster.StatusOf("copy")["late_rows"].number(), 1);
  EXPECT_EQ(cluster.StatusOf("copy")["bad_rows"].number(), 1);
  // The window that was still open does not come out half full.
  EXPECT_EQ(cluster.folder().Read("out.csv"), "start,total\n0,5\n10000,2\n");
}

TEST_F(ClusterLifecycle, AnUnclosedQuoteCostsOneRecord) {
  StartCopying();
  Send("0,\"2\n0,3\n" + std::string(size_t{65} << 10, '\n'));
  ASSERT_TRUE(Becomes("out.csv", "n\n1\n3\n"));
  Send("0,4\n0,\"5\n0,6\n");
  ASSERT_TRUE(Eventually(
      [&] { return absl::StartsWith(cluster.folder().Read("out.csv"), "n\n1\n3\n4\n"); }));
  EXPECT_THAT(cluster.Nebuli({"stop", "copy"}).errors, HasSubstr("2 bad records skipped"));
  EXPECT_EQ(cluster.folder().Read("out.csv"), "n\n1\n3\n4\n6\n");
}

TEST_F(ClusterLifecycle, AnEditedScriptCannotDoubleASourceUnnoticed) {
  cluster.folder().Write("input.csv", "5\n");
  const auto script = [](const std::string& create, const std::string& path) {
    return create + " s(n INT64); CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = '" + path +
           "'); SELECT n FROM s";
  };
  EXPECT_EQ(Submit(script("CREATE LOGICAL SOURCE", "input.csv")).output, "n\n5\n");
  EXPECT_EQ(Submit(script("CREATE LOGICAL SOURCE", "input.csv")).output, "n\n5\n");
  EXPECT_THAT(Submit(script("CREATE LOGICAL SOURCE", "./input.csv")).errors,
              HasSubstr("exists already, with other physical sources"));
  EXPECT_EQ(Submit(script("CREATE OR REPLACE LOGICAL SOURCE", "./input.csv")).output, "n\n5\n");
  EXPECT_EQ(Submit(script("CREATE LOGICAL SOURCE IF NOT EXISTS", "input.csv")).output, "n\n5\n5\n");
}

TEST_F(ClusterLifecycle, AFailedQueryLeavesTheDaemonsAndOtherQueriesRunning) {
  StartCopying();
  cluster.folder().Write("zero.csv", "0\n");
  const Outcome failed = Submit(R"(
      CREATE LOGICAL SOURCE zero(n INT64);
      CREATE PHYSICAL SOURCE FOR zero TYPE File SET(file_path = 'zero.csv', host = 'edge');
      SELECT 1 / n FROM zero SET(name = 'broken'))");
  EXPECT_EQ(failed.status, 1);
  EXPECT_THAT(failed.errors, HasSubstr("broken failed. On worker `edge`: Division by zero."));
  EXPECT_EQ(cluster.StatusOf("broken")["state"].text(), "failed");

  Send("0,2\n");
  pipe = FileDescriptor();
  EXPECT_TRUE(Reaches("finished"));
  EXPECT_EQ(cluster.folder().Read("out.csv"), "n\n1\n2\n");
}

TEST_F(ClusterLifecycle, AScriptThatCannotStartLeavesNothingBehind) {
  cluster.folder().Write("kept.csv", "earlier results\n");
  cluster.folder().Write("input.csv", "5\n");
  const auto script = [](const std::string& path) {
    return "CREATE LOGICAL SOURCE s(n INT64);"
           "CREATE PHYSICAL SOURCE FOR s TYPE File SET(host = 'edge', file_path = '" +
           path + "'); SELECT n FROM s INTO File(file_path = 'kept.csv') SET(name = 'copy')";
  };
  const Outcome failed = Submit(script("inptu.csv"));
  EXPECT_EQ(failed.status, 1);
  EXPECT_THAT(failed.errors, HasSubstr("On worker `edge`: Cannot open 'inptu.csv'"));
  EXPECT_EQ(cluster.folder().Read("kept.csv"), "earlier results\n");

  ASSERT_EQ(Submit(script("input.csv")).status, 0);
  EXPECT_TRUE(Reaches("finished"));
  EXPECT_EQ(cluster.folder().Read("kept.csv"), "n\n5\n");
}

TEST_F(ClusterLifecycle, ARunningQueryKeepsItsNameAndItsFile) {
  StartCopying();
  EXPECT_THAT(Submit("SELECT n FROM live INTO Print() SET(name = 'copy')").errors,
              HasSubstr("End it with `nebuli stop copy`"));
  cluster.folder().Write("input.csv", "5\n");
  EXPECT_THAT(Submit(R"(CREATE LOGICAL SOURCE s(n INT64);
                        CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = 'input.csv');
                        SELECT n FROM s INTO File(file_path = 'out.csv'))")
                  .errors,
              HasSubstr("'out.csv' is in use"));
  EXPECT_THAT(cluster.Nebuli({"stop", "cpoy"}).errors, HasSubstr("Did you mean `copy`?"));
  EXPECT_EQ(cluster.StatusOf("copy")["state"].text(), "running");
}

TEST_F(ClusterLifecycle, LosingAWorkerFailsItsQueriesUntilItIsBack) {
  StartCopying();
  cluster.KillWorker("edge");
  ASSERT_TRUE(Reaches("failed"));
  EXPECT_THAT(cluster.StatusOf("copy")["error"].text(), HasSubstr("worker `edge`"));

  cluster.StartWorker("edge", {"--downstream", "cloud"});
  StartCopying();
}

TEST_F(ClusterLifecycle, WorkersRegisterWithANewCoordinator) {
  StartCopying();
  cluster.KillCoordinator();
  cluster.StartCoordinator();
  cluster.AwaitWorker("edge");
  cluster.AwaitWorker("cloud");
  cluster.folder().Write("input.csv", "5\n");
  const Outcome outcome = Submit(R"(
      CREATE LOGICAL SOURCE s(n INT64);
      CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = 'input.csv', host = 'edge');
      SELECT n FROM s)");
  EXPECT_EQ(outcome.output, "n\n5\n") << outcome.errors;
}

TEST_F(ClusterLifecycle, AQueryWithoutIntoStopsWhenItsSubmitterDies) {
  Process submitter(
      cluster.folder().path(),
      cluster.NebuliCommand({"submit", "-e", "SELECT n FROM live SET(name = 'copy')"}));
  Send("0,1\n");
  ASSERT_TRUE(Eventually([&] { return submitter.output() == "n\n1\n"; }));
  submitter.Signal(SIGKILL);
  EXPECT_TRUE(Reaches("stopped"));
}

}  // namespace
}  // namespace nes::test
