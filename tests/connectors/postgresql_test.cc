#include <csignal>

#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"

#include "tests/connectors/one_worker.h"
#include "tests/connectors/peers/postgres.h"
#include "tests/support/status_assertions.h"

namespace nes::test {
namespace {

using testing::HasSubstr;

class PostgresqlTest : public OneWorker {
 protected:
  std::string Table(const std::string& head, const std::string& options = "") const {
    return absl::Substitute("CREATE TABLE $0 TYPE PostgreSQL SET($1 $2);", head, database.option(),
                            options);
  }

  void Send(const std::string& rows) const { ASSERT_OK(WriteAll(pipe.number(), rows, "the pipe")); }

  void FollowInserts() const {
    database.Run("CREATE TABLE t(n bigint); INSERT INTO t VALUES (0)");
    cluster.Submit(Table("t"));
    Start("q", "SELECT n FROM ISTREAM(t)");
    cluster.AwaitStatus("q", "watching for inserts");
  }

  static constexpr const char* kFromPipe = "FROM File(file_path = 'pipe', SCHEMA(n INT64)) s ";

  Postgres database;
  FileDescriptor pipe = cluster.folder().MakePipe("pipe");
};

TEST_F(PostgresqlTest, ValuesOfEveryKindGoThereAndBack) {
  const std::string row =
      R"({"on":true,"small":-3,"big":9223372036854775807,"real":0.1,"at":"2026-03-01T10:00:00.250Z",)"
      R"("note":"tab\t'; \\N \"é\"\n","list":["a,b",null,"\"\\"],"tree":{"a":1}})"
      "\n";
  const std::string nulls =
      R"({"on":null,"small":null,"big":null,"real":null,"at":null,"note":null,"list":null,"tree":null})"
      "\n";
  cluster.folder().Write("rows.json", row + nulls);
  const Outcome written = RunAlone(
      R"(SELECT * FROM File(file_path = 'rows.json', SCHEMA("on" BOOLEAN, small INT8, big INT64, "real" FLOAT64, at TIMESTAMP, note TEXT, list TEXT[], tree JSON)) INTO PostgreSQL(table = 't', )" +
      database.option() + ")");
  ASSERT_EQ(written.status, 0) << written.errors;
  EXPECT_EQ(database.Run("SELECT at, list[1], tree -> 'a', length(note) FROM t WHERE \"on\""),
            "2026-03-01 10:00:00.25+00|a,b|1|14\n");
  const Outcome read = RunAlone(Table("t") + "SELECT * FROM t INTO Print(format = 'JSON')");
  EXPECT_EQ(read.output, row + nulls) << read.errors;
}

TEST_F(PostgresqlTest, UnusualColumnsAreCopiedOrRefused) {
  database.Run(
      R"(CREATE TABLE a(b bytea, n numeric); CREATE TABLE copied(LIKE a); INSERT INTO a VALUES ('\x00ff41', 14000000000000000007);
                  CREATE TABLE bare(); CREATE TABLE derived(x int, y int GENERATED ALWAYS AS (x * 2) STORED))");
  EXPECT_EQ(RunAlone(Table("a") + Table("copied") + "SELECT * FROM a INTO copied").errors, "");
  EXPECT_EQ(database.Run("SELECT b, n > 1e19 FROM copied"), "\\x00ff41|t\n");
  EXPECT_THAT(ErrorOf(Table("bare") + "SELECT * FROM bare"), HasSubstr("It has none"));
  EXPECT_THAT(ErrorOf(Table("derived") + "SELECT * FROM ISTREAM(derived)"),
              HasSubstr("generated column `y`"));
}

TEST_F(PostgresqlTest, NamesStayNames) {
  database.Run("CREATE TABLE precious(n int)");
  const Outcome outcome = RunAlone(Table(R"(t("a""); DROP TABLE precious; --" TEXT PRIMARY KEY))",
                                         R"(, table = 'x"; DROP TABLE precious; --')") +
                                   "INSERT INTO t VALUES ('''); DROP TABLE precious; --')");
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_EQ(database.Run(R"(SELECT * FROM "x""; DROP TABLE precious; --")"),
            "'); DROP TABLE precious; --\n");
  EXPECT_EQ(database.Run("SELECT COUNT(*) FROM precious"), "0\n");
}

TEST_F(PostgresqlTest, WithAKeyTheLastRowWins) {
  cluster.Submit(Table("latest(parity INT64 PRIMARY KEY, n INT64)") + "SELECT n % 2 AS parity, n " +
                 kFromPipe + "INTO latest");
  Send(Numbers(1, 100));
  database.Await("SELECT * FROM latest ORDER BY 1", "0|100\n1|99\n");
  Send("101\n");
  database.Await("SELECT * FROM latest ORDER BY 1", "0|100\n1|101\n");
}

TEST_F(PostgresqlTest, ASinkStartsWithoutItsDatabaseAndOutlastsItsCrashes) {
  database.Crash();
  cluster.Submit(Table("t(n INT64)") + "SELECT n " + kFromPipe + "INTO t SET(name = 'q')");
  Send(Numbers(1, 1000));
  cluster.AwaitStatus("q", "cannot write to the table 't'");
  for (int round = 1; round <= 3; ++round) {
    database.Start();
    database.Await("SELECT COUNT(*) FROM t", absl::StrCat(round * 1000, "\n"));
    Send(Numbers((round * 1000) + 1, (round + 1) * 1000));
    database.Crash();
  }
  database.Start();
  pipe = FileDescriptor();
  cluster.AwaitState("q", "finished");
  EXPECT_EQ(database.Run("SELECT COUNT(*), COUNT(DISTINCT n) FROM t"), "4000|4000\n");
}

TEST_F(PostgresqlTest, ALockedTableHoldsTheQueryBackAndLosesNothing) {
  database.Run("CREATE TABLE t(n bigint)");
  const Process holder(cluster.folder().path(),
                       database.Client({"-c", "BEGIN; LOCK TABLE t; SELECT pg_sleep(600)"}));
  database.Await("SELECT COUNT(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'", "1\n");
  cluster.folder().Write("rows.csv", Numbers(1, 2'000'000));
  Process run(cluster.folder().path(),
              {"nebuli", "run", "-e",
               Table("t") + "SELECT n FROM File(file_path = 'rows.csv', SCHEMA(n INT64)) INTO t"});
  database.Await("SELECT COUNT(*) FROM pg_locks WHERE NOT granted", "1\n");
  database.Run(
      "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep'");
  ASSERT_EQ(run.Wait().status, 0) << run.errors();
  EXPECT_EQ(database.Run("SELECT COUNT(*), SUM(n) FROM t"), "2000000|2000001000000\n");
}

TEST_F(PostgresqlTest, ALookupFollowsTheTableAndOutlastsTheDatabase) {
  database.Run("CREATE TABLE names(n int, name text); INSERT INTO names VALUES (1, 'one')");
  cluster.Submit(Table("names", ", refresh = '20 MS'"));
  Start("q", absl::StrCat("SELECT s.n, name ", kFromPipe, "LEFT JOIN names ON s.n = names.n"));
  Send("1\n2\n");
  AwaitRows("q", "1,one\n2,\n");
  database.Run("INSERT INTO names VALUES (2, 'two')");
  cluster.AwaitStatus("q", "2 rows in the table");
  database.Crash();
  cluster.AwaitStatus("q", "cannot read the table");
  Send("2\n");
  AwaitRows("q", "1,one\n2,\n2,two\n");
  database.Start();
  database.Run("INSERT INTO names VALUES (3, 'three')");
  cluster.AwaitStatus("q", "3 rows in the table");
}

TEST_F(PostgresqlTest, InsertsThatCommitOutOfOrderAllArrive) {
  FollowInserts();
  Process slow(cluster.folder().path(), database.Client({"-f", "pipe"}));
  Send("BEGIN; INSERT INTO t VALUES (1);\n");
  database.Await(
      "SELECT COUNT(*) FROM pg_stat_activity WHERE state = 'idle in transaction' AND backend_xid "
      "IS NOT NULL",
      "1\n");
  database.Run(
      "BEGIN; INSERT INTO t VALUES (9); ROLLBACK; INSERT INTO t VALUES (2); UPDATE t SET n = 8 "
      "WHERE n = 0");
  AwaitRows("q", "2\n");
  Send("COMMIT;\n");
  AwaitRows("q", "2\n1\n");
}

TEST_F(PostgresqlTest, InsertsComeOnceThroughCrashesOfEitherSideAndTheSlotGoesWithTheQuery) {
  FollowInserts();
  database.Run("INSERT INTO t SELECT generate_series(1, 50000)");
  cluster.KillWorker("pi");
  database.Run("INSERT INTO t SELECT generate_series(50001, 100000)");
  RestartWorker();
  database.Crash();
  database.Start();
  database.Run("INSERT INTO t VALUES (100001)");
  AwaitRows("q", Numbers(1, 100'001));
  cluster.Do({"stop", "q"});
  database.Await("SELECT COUNT(*) FROM pg_replication_slots", "0\n");
}

TEST_F(PostgresqlTest, SourcesTakeNoThreadEach) {
  constexpr int kTables = 40;
  std::string definitions;
  std::string tables;
  std::string inserts;
  std::vector<std::string> selects;
  for (int table = 1; table <= kTables; ++table) {
    const std::string name = absl::StrCat("t", table);
    absl::StrAppend(&tables, "CREATE TABLE ", name, "(n bigint);");
    absl::StrAppend(&inserts, "INSERT INTO ", name, " SELECT COUNT(*) FROM ", name, ";");
    definitions += Table(name + "(n INT64)", table > 4 ? ", rising_key = 'n'" : "");
    selects.push_back(absl::StrCat("SELECT ", table, " AS source FROM ISTREAM(", name, ")"));
  }
  database.Run(tables);
  const Process run(cluster.folder().path(),
                    {"sh", "-c", R"(echo $$ >pid && exec nebuli run --threads 1 -e "$0")",
                     definitions + absl::StrJoin(selects, " UNION ")});
  ASSERT_TRUE(Eventually([&] {
    database.Run(inserts);
    const std::vector<std::string> lines = Lines(run.output());
    return std::set(lines.begin(), lines.end()).size() == kTables + 1;
  })) << run.errors();
  const std::string threads = "/proc/" + Lines(cluster.folder().Read("pid"))[0] + "/task";
  EXPECT_TRUE(Eventually(
      [&] { return std::distance(std::filesystem::directory_iterator(threads), {}) < kTables; }));
}

TEST_F(PostgresqlTest, ADaemonDoesNotGiveAwayItsAccountsPassword) {
  database.Run(
      "CREATE USER ada PASSWORD 'sesame'; CREATE TABLE t(n int); GRANT SELECT ON t TO ada");
  const std::string source = "PostgreSQL(table = 't', server_uri = '" + database.uri("ada") + "'";
  const Outcome alone = RunToEnd(cluster.folder(), {"env", "PGPASSWORD=sesame", "nebuli", "run",
                                                    "-e", "SELECT * FROM " + source + ")"});
  EXPECT_EQ(alone.output, "n\n") << alone.errors;
  const Process worker(cluster.folder().path(), {"env", "PGPASSWORD=sesame", "nes-worker", "--name",
                                                 "other", "--coordinator", cluster.address()});
  cluster.AwaitWorker("other");
  EXPECT_THAT(
      cluster.Nebuli({"submit", "-e", "SELECT * FROM " + source + ", host = 'other')"}).errors,
      HasSubstr("password authentication failed"));
}

TEST_F(PostgresqlTest, AWrongPasswordColumnOrValueIsExplained) {
  database.Run(
      "CREATE USER ada PASSWORD 'sesame'; CREATE TABLE t(n int CHECK (n > 0)); GRANT SELECT ON t "
      "TO ada");
  cluster.folder().Write("right", "sesame");
  cluster.folder().Write("wrong", "barley");
  const std::string as_ada = "SELECT * FROM PostgreSQL(table = 't', server_uri = '" +
                             database.uri("ada") + "', password_file = ";
  EXPECT_EQ(RunAlone(as_ada + "'right')").output, "n\n");
  EXPECT_THAT(ErrorOf(as_ada + "'wrong')"), HasSubstr("password authentication failed"));
  EXPECT_THAT(ErrorOf(Table("t(m INT64)") + "INSERT INTO t VALUES (1)"),
              HasSubstr("has no column `m`"));
  EXPECT_THAT(ErrorOf(Table("t") + "INSERT INTO t VALUES (-1)"),
              HasSubstr("violates check constraint"));
  EXPECT_THAT(ErrorOf(Table("missing") + "SELECT * FROM missing"), HasSubstr("does not exist"));
}

}  // namespace
}  // namespace nes::test
