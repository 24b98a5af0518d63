#include <memory>

#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include <sqlite3.h>

#include "tests/connectors/one_worker.h"
#include "tests/support/status_assertions.h"

namespace nes::test {
namespace {

using testing::HasSubstr;

class OdbcTest : public OneWorker {
 protected:
  OdbcTest() {
    const std::filesystem::path& folder = cluster.folder().path();
    sqlite3* opened = nullptr;
    EXPECT_EQ(sqlite3_open((folder / "plant.db").c_str(), &opened), SQLITE_OK);
    database_.reset(opened);
    sqlite3_busy_timeout(opened, 60'000);
    cluster.folder().Write(
        "odbc.ini",
        absl::Substitute("[plant]\nDriver=SQLite3\nDatabase=$0/plant.db\nBigInt=1\nTimeout=50\n",
                         folder.string()));
    setenv("ODBCINI", (folder / "odbc.ini").c_str(), /*replace=*/1);
    RestartWorker();
  }

  // The rows, with bars between their values.
  std::string Run(const std::string& sql) const {
    const auto append = [](void* rows, int count, char** values, char** /*names*/) {
      for (int column = 0; column < count; ++column)
        absl::StrAppend(static_cast<std::string*>(rows),
                        values[column] == nullptr ? "NULL" : values[column],
                        column + 1 < count ? "|" : "\n");
      return 0;
    };
    std::string rows;
    EXPECT_EQ(sqlite3_exec(database_.get(), sql.c_str(), append, &rows, nullptr), SQLITE_OK)
        << sqlite3_errmsg(database_.get());
    return rows;
  }

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_{nullptr, sqlite3_close};
};

TEST_F(OdbcTest, ATableIsCreatedUpsertedAndRead) {
  const std::string table =
      "CREATE TABLE t(site TEXT PRIMARY KEY, bar FLOAT64, at TIMESTAMP, n INT64) TYPE ODBC SET(dsn "
      "= 'plant');";
  cluster.Submit(table +
                 "INSERT INTO t VALUES ('it''s', 1.5, NULL, 1), ('é', NULL, NULL, "
                 "9007199254740993), ('it''s', 2.5, '2026-03-01 10:00:00', 3)");
  EXPECT_EQ(Run("SELECT site, bar, n FROM t ORDER BY site"),
            "it's|2.5|3\né|NULL|9007199254740993\n");
  const Outcome read = RunAlone(
      "SELECT * FROM ODBC(connection_string = 'Driver=SQLite3;Database=plant.db', table = 't') "
      "ORDER BY site");
  EXPECT_EQ(read.output, "site,bar,at,n\nit's,2.5,2026-03-01T10:00:00Z,3\né,,,9007199254740993\n")
      << read.errors;
}

TEST_F(OdbcTest, ASinkWaitsForALockAndDoublesNothingAfterAKill) {
  const FileDescriptor pipe = cluster.folder().MakePipe("pipe");
  cluster.Submit(
      "SELECT n FROM File(file_path = 'pipe', SCHEMA(n INT64)) INTO ODBC(dsn = 'plant', table = "
      "'t') SET(name = 'q')");
  ASSERT_OK(WriteAll(pipe.number(), Numbers(1, 500), "the pipe"));
  cluster.AwaitCount("q", "rows_out", 500);
  Run("BEGIN EXCLUSIVE");
  ASSERT_OK(WriteAll(pipe.number(), Numbers(501, 1000), "the pipe"));
  cluster.AwaitStatus("q", "is locked");
  cluster.AwaitCount("q", "rows_in", 1000);
  Run("COMMIT");
  ASSERT_TRUE(Eventually([&] { return Run("SELECT COUNT(*) FROM t") == "1000\n"; }));
  RestartWorker();
  cluster.AwaitStatus("q", "connected to SQLite");
  cluster.Do({"stop", "q"});
  EXPECT_EQ(Run("SELECT COUNT(*), COUNT(DISTINCT n) FROM t"), "1000|1000\n");
}

TEST_F(OdbcTest, InsertsAreFoundByARisingKeyAcrossARestart) {
  Run("CREATE TABLE t(id INTEGER PRIMARY KEY, n INTEGER); INSERT INTO t(n) VALUES (0)");
  cluster.Submit(
      "CREATE TABLE t TYPE ODBC SET(dsn = 'plant', rising_key = 'id', check_interval = '10 MS')");
  Start("q", "SELECT n FROM ISTREAM(t)");
  cluster.AwaitStatus("q", "watching for inserts");
  Run("INSERT INTO t(n) VALUES (1), (2)");
  AwaitRows("q", Numbers(1, 2));
  cluster.KillWorker("pi");
  Run("INSERT INTO t(n) VALUES (3)");
  RestartWorker();
  AwaitRows("q", Numbers(1, 3));
  EXPECT_EQ(RunAlone("CREATE TABLE t TYPE ODBC SET(dsn = 'plant', rising_key = 'id'); SELECT n "
                     "FROM /*+ EVENT(AFTER 2) */ t WHERE n > 2")
                .output,
            "n,cursor\n3,4\n");
}

TEST_F(OdbcTest, MistakesAreExplained) {
  Run("CREATE TABLE t(n INTEGER)");
  EXPECT_THAT(ErrorOf("CREATE TABLE t TYPE ODBC SET(dsn = 'plant'); SELECT * FROM ISTREAM(t)"),
              HasSubstr("needs a `rising_key`"));
  EXPECT_THAT(ErrorOf("SELECT * FROM ODBC(dsn = 'other', table = 't')"),
              HasSubstr("Data source name not found"));
  EXPECT_THAT(
      cluster
          .Nebuli(
              {"submit", "-e",
               "SELECT * FROM ODBC(connection_string = 'Driver=SQLite3', table = 't') INTO Void()"})
          .errors,
      HasSubstr("A daemon takes no `connection_string`"));
}

}  // namespace
}  // namespace nes::test
