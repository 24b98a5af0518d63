// What goes to another engine, and what shows when that is not there. tests/federation has the
// tests that need Flink itself.
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "gmock/gmock.h"

#include "tests/support/cluster.h"
#include "tests/support/tcp_server.h"

namespace nes::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class FederationTest : public testing::Test {
 protected:
  FederationTest() {
    cluster.StartWorker("cloud", {"--data-dir", "cloud.d"});
    cluster.folder().Write("in.csv", "1970-01-01T00:00:01Z,a,1.5\n1970-01-01T00:00:02Z,a,2.5\n");
    cluster.folder().Write("sql-runner.jar", "PK");
    cluster.Submit(absl::Substitute(
        "CREATE WORKER cloud;"
        "CREATE LOGICAL SOURCE s(ts TIMESTAMP, \"x`; DROP\" VARSIZED, bar FLOAT64);"
        "CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = 'in.csv', header = false);"
        "CREATE ENGINE big TYPE Flink SET(url = 'http://127.0.0.1:$0/#/overview', "
        "folder = 'exchange')",
        closed_port.port()));
  }

  Outcome Run(const char* command, const std::string& select, const char* settings = "") const {
    return cluster.Nebuli(
        {command, "-e", absl::StrCat(select, " SET(engine = 'big'", settings, ")")});
  }

  std::string Explain(const std::string& select, const char* settings = "") const {
    const Outcome outcome = Run("explain", select, settings);
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    return outcome.output;
  }

  TcpServer closed_port;
  Cluster cluster;
};

constexpr const char* kSum = "SELECT SUM(bar) FROM s WINDOW ";

TEST_F(FederationTest, AWindowStaysHereIfATermOfSecretDiffers) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"SLIDING(ts, SIZE 5 SEC, ADVANCE BY 2 SEC)", "The scope differs. Here: windows of any size"},
      {"SESSION(ts, GAP 1 SEC)", "The content differs. Here: a row at a window's end is outside"},
      {"TUMBLING(ts, SIZE 2 ROWS)", "The tick differs. Here: each row."}};
  for (const auto& [window, reason] : cases)
    EXPECT_THAT(Explain(kSum + window), AllOf(HasSubstr(reason), Not(HasSubstr("INSERT"))));
  EXPECT_THAT(Explain("SELECT SUM(bar) FROM s"), HasSubstr("The report differs. Here: once"));
  EXPECT_THAT(Explain(absl::StrCat(kSum, "TUMBLING(ts, SIZE 1 SEC)"), ", report_every = '1 SEC'"),
              HasSubstr("The report differs. Here: as a window changes"));

  // Exactly a gap apart, these rows would be one session on Flink.
  const Outcome outcome = Run("submit", absl::StrCat(kSum, "SESSION(ts, GAP 1 SEC)"));
  EXPECT_EQ(outcome.output, "BAR_SUM\n1.5\n2.5\n");
  EXPECT_THAT(outcome.errors, HasSubstr("does not go to `big`. The content differs"));
}

TEST_F(FederationTest, WhatTheEngineLacksStaysHere) {
  EXPECT_THAT(Explain("SELECT MEDIAN(bar) FROM s WINDOW TUMBLING(ts, SIZE 1 SEC)"),
              HasSubstr("not known to compute MEDIAN"));
  EXPECT_THAT(Explain("SELECT SQRT(SUM(bar)) FROM s WHERE bar > 1 WINDOW TUMBLING(ts, SIZE 1 SEC) "
                      "HAVING SUM(bar) > 2"),
              AllOf(HasSubstr("Takes: Filter"), HasSubstr("SUM(CAST(`bar` AS DOUBLE))"),
                    HasSubstr("not known to compute `SQRT`")));
  EXPECT_THAT(Explain("SELECT * FROM s"), HasSubstr("It has no window"));
}

TEST_F(FederationTest, NamesAndTextStayQuoted) {
  const std::string text = Explain(
      "SELECT \"x`; DROP\" AS \"select\", 'it''s'') --' AS note, COUNT(*) FROM s "
      "GROUP BY \"x`; DROP\" WINDOW TUMBLING(ts, SIZE 1 SEC)");
  const size_t begin = text.find("INSERT");
  EXPECT_THAT(text.substr(begin, text.find("\n\n", begin) - begin),
              AllOf(HasSubstr("AS `select`"), HasSubstr("CAST('it''s'') --' AS STRING)"),
                    Not(HasSubstr("DROP"))));
}

TEST_F(FederationTest, AClusterOutOfReachShowsInStatusUntilTheQueryIsStopped) {
  const Outcome outcome =
      Run("submit", absl::StrCat(kSum, "TUMBLING(ts, SIZE 1 SEC) INTO Void()"), ", name = 'q'");
  EXPECT_THAT(outcome.errors, HasSubstr("not durable, since it uses another engine"));
  cluster.AwaitStatus("q", absl::StrCat("keeps trying, but cannot use http://127.0.0.1:",
                                        closed_port.port(), "/: Connection refused"));
  EXPECT_THAT(cluster.Nebuli({"move", "q"}).errors, HasSubstr("cannot be placed anew"));
  cluster.Do({"stop", "q"});
  cluster.AwaitState("q", "stopped");
  EXPECT_TRUE(Eventually([&] { return is_empty(cluster.folder().path() / "exchange"); }));
}

TEST_F(FederationTest, MistakesAreRefused) {
  const std::string query = absl::StrCat(kSum, "TUMBLING(ts, SIZE 1 SEC)");
  cluster.folder().Write("in.csv", "1970-01-01T00:00:01Z,a,nan\n");
  EXPECT_THAT(Run("submit", query).errors, HasSubstr("`bar` is nan or infinite"));
  cluster.Submit(absl::Substitute(
      "CREATE OR REPLACE ENGINE big TYPE Flink SET(url = 'http://127.0.0.1:$0', folder = '..')",
      closed_port.port()));
  EXPECT_THAT(Run("submit", query).errors, HasSubstr("--files"));
  std::filesystem::remove(cluster.folder().path() / "sql-runner.jar");
  EXPECT_THAT(Run("submit", query).errors, HasSubstr("There is no SQL runner"));
  cluster.Submit("DROP ENGINE big");
  EXPECT_THAT(Run("submit", query).errors, HasSubstr("Unknown engine"));
}

}  // namespace
}  // namespace nes::test
