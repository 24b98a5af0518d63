#include "absl/strings/str_split.h"

#include "tests/connectors/one_worker.h"
#include "tests/support/status_assertions.h"

namespace nes::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class MemoryTableTest : public OneWorker {
 protected:
  std::string Ask(const std::string& sql) const {
    const Outcome outcome = cluster.Nebuli({"submit", "--wait", "-e", sql});
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    return outcome.output;
  }

  void Send(const std::string& rows) const { ASSERT_OK(WriteAll(pipe.number(), rows, "the pipe")); }

  FileDescriptor pipe = cluster.folder().MakePipe("pipe");
};

TEST_F(MemoryTableTest, ARunningQuerySeesAnInsertAsSoonAsThatHasReturned) {
  cluster.Submit(
      "CREATE TABLE limits(id INT64 PRIMARY KEY, most INT64); INSERT INTO limits VALUES (1, 10)");
  Start("q",
        "SELECT n FROM File(file_path = 'pipe', SCHEMA(id INT64, n INT64)) s JOIN limits l ON s.id "
        "= l.id WHERE n > most");
  Send("1,5\n1,11\n");
  AwaitRows("q", "11\n");
  cluster.Submit("INSERT INTO limits VALUES (1, 20), (2, 0)");
  Send("1,12\n2,1\n1,21\n");
  AwaitRows("q", "11\n1\n21\n");
}

TEST_F(MemoryTableTest, RowsOutlastRestartsButNotTheirTable) {
  cluster.Submit("CREATE TABLE t(n INT64); INSERT INTO t VALUES (1), (2)");
  cluster.KillCoordinator();
  cluster.StartCoordinator({"--data-dir", "coordinator.d"});
  RestartWorker();
  EXPECT_EQ(Ask("SELECT * FROM t"), "n\n1\n2\n");
  cluster.Submit("DROP TABLE t");
  cluster.Submit("CREATE TABLE t(n INT64)");
  EXPECT_EQ(Ask("SELECT * FROM t"), "n\n");
}

TEST_F(MemoryTableTest, AMonitoringSelectWaitsForAMatchAndItsCursorMissesNothing) {
  cluster.Submit("CREATE TABLE t(n INT64); INSERT INTO t VALUES (100)");
  Process waiting(
      cluster.folder().path(),
      cluster.NebuliCommand({"submit", "--wait", "-e",
                             "SELECT n FROM /*+ EVENT */ t WHERE n > 10 SET(name = 'first')"}));
  cluster.AwaitStatus("first", "running");
  cluster.Submit("INSERT INTO t VALUES (1)");
  cluster.AwaitCount("first", "rows_in", 1);
  EXPECT_FALSE(waiting.has_ended());
  cluster.Submit("INSERT INTO t VALUES (11)");
  const Outcome first = waiting.Wait();
  ASSERT_THAT(first.output, StartsWith("n,cursor\n11,")) << first.errors;

  cluster.Submit("INSERT INTO t VALUES (2), (12), (13)");
  const int64_t cursor = std::stoll(first.output.substr(first.output.rfind(',') + 1));
  EXPECT_EQ(Ask(absl::StrCat("SELECT n FROM /*+ EVENT(AFTER ", cursor, ") */ t WHERE n > 10")),
            absl::StrCat("n,cursor\n12,", cursor + 2, "\n13,", cursor + 3, "\n"));
}

TEST_F(MemoryTableTest, OneQueryFillsATableAndAnotherFollowsItThroughAKill) {
  cluster.Submit("CREATE TABLE t(n INT64)");
  Start("reader", "SELECT n FROM ISTREAM(t)");
  cluster.Submit(
      "SELECT n FROM File(file_path = 'pipe', SCHEMA(n INT64)) INTO t SET(name = 'writer')");
  Send(Numbers(1, 1000));
  AwaitRows("reader", Numbers(1, 1000));
  RestartWorker();
  Send(Numbers(1001, 2000));
  AwaitRows("reader", Numbers(1, 2000));
  EXPECT_EQ(Ask("SELECT COUNT(*) AS size FROM t"), "size\n2000\n");
}

TEST_F(MemoryTableTest, ATableStaysOnItsWorkerAndCanBeDroppedWithoutIt) {
  const std::string definition = "CREATE TABLE t(n INT64);";
  cluster.Submit(definition + "INSERT INTO t VALUES (1)");
  cluster.StartWorker("another");
  cluster.AwaitWorker("another");
  cluster.Submit("CREATE WORKER another; CREATE WORKER pi SET(downstream = 'another')");
  EXPECT_EQ(Ask(definition + "SELECT * FROM t"), "n\n1\n");
  cluster.KillWorker("pi");
  cluster.Submit("DROP TABLE t");
  RestartWorker();
  EXPECT_EQ(Ask("CREATE TABLE t(n INT64) SET(host = 'pi'); SELECT * FROM t"), "n\n");
}

TEST_F(MemoryTableTest, AScriptThatFailsOrIsRepeatedLeavesTheRowsAlone) {
  const std::string script =
      "CREATE TABLE t(n INT64); INSERT INTO t VALUES (1); SELECT n FROM ISTREAM(t) INTO ";
  const std::string bad_sink = "File(file_path = '../outside.csv')";
  EXPECT_EQ(cluster.Nebuli({"submit", "-e", script + bad_sink}).status, 1);
  cluster.Submit(script + "Void() SET(name = 'q')");
  EXPECT_THAT(cluster.Submit(script + "Void() SET(name = 'q')"), HasSubstr("were left out"));
  EXPECT_EQ(cluster
                .Nebuli({"submit", "-e",
                         "CREATE OR REPLACE TABLE t(m TEXT); INSERT INTO t VALUES ('x'); SELECT * "
                         "FROM t INTO " +
                             bad_sink})
                .status,
            1);
  EXPECT_EQ(Ask("SELECT * FROM t"), "n\n1\n");
}

TEST_F(MemoryTableTest, AStreamIsJoinedWhereTheTableIs) {
  cluster.StartWorker("cloud", {"--data-dir", "cloud.d"});
  cluster.Submit(
      "CREATE WORKER cloud; CREATE WORKER pi SET(downstream = 'cloud');"
      "CREATE TABLE names(n INT64, name TEXT) SET(host = 'cloud'); INSERT INTO names VALUES (2, "
      "'two')");
  Start("q",
        "SELECT name FROM names JOIN File(file_path = 'pipe', host = 'pi', SCHEMA(n INT64)) s ON "
        "s.n = names.n WHERE s.n > 1");
  Send(Numbers(1, 3));
  AwaitRows("q", "two\n");
  EXPECT_THAT(cluster.WorkersOf("q", "Look up"), testing::ElementsAre("cloud"));
  EXPECT_THAT(cluster.WorkersOf("q", "Filter"), testing::ElementsAre("pi"));
}

}  // namespace
}  // namespace nes::test
