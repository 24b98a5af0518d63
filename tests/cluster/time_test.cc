// Event time on sources that stay open: idleness, clocks, pacing, and what `status` says of them.
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "absl/time/clock.h"
#include "gmock/gmock.h"

#include "tests/support/cluster.h"
#include "tests/support/send.h"
#include "tests/support/tcp_server.h"

namespace nes::test {
namespace {

using testing::HasSubstr;

// The source `live` has a pipe on each of two edge workers. The parameter is the placement.
class ClusterTime : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    cluster.StartWorker("cloud");
    cluster.StartWorker("north", {"--downstream", "cloud"});
    cluster.StartWorker("south", {"--downstream", "cloud"});
  }

  // Empty options leave that pipe out.
  void Start(const std::string& north_options, const std::string& south_options,
             const std::string& query) {
    std::string script = "CREATE LOGICAL SOURCE live(ts INT64 NOT NULL, n INT64 NOT NULL);";
    for (const auto& [name, options] :
         {std::pair("north", north_options), {"south", south_options}}) {
      if (options.empty()) continue;
      script += absl::Substitute(
          "CREATE PHYSICAL SOURCE FOR live TYPE File SET(file_path = '$0', host = '$0', $1);", name,
          options);
    }
    absl::StrAppend(&script, query,
                    " INTO File(file_path = 'out.csv', header = FALSE) SET(name = 'q')");
    const Outcome started = cluster.Nebuli({"submit", "--placement", GetParam(), "-e", script});
    ASSERT_EQ(started.status, 0) << started.errors;
  }

  std::string Output() const { return cluster.folder().Read("out.csv"); }
  std::string Status() const { return cluster.Nebuli({"status", "q"}).output; }

  testing::AssertionResult Holds(absl::FunctionRef<bool()> condition) const {
    if (Eventually(condition)) return testing::AssertionSuccess();
    return testing::AssertionFailure() << Output() << Status();
  }

  testing::AssertionResult Emits(const std::string& rows) const {
    return Holds([&] { return Output() == rows; });
  }

  testing::AssertionResult Says(const std::string& words) const {
    return Holds([&] { return absl::StrContains(Status(), words); });
  }

  testing::AssertionResult Counts(const std::string& counter, int64_t count) const {
    return Holds([&] { return cluster.StatusOf("q")[counter].number() == count; });
  }

  Cluster cluster;
  FileDescriptor north = cluster.folder().MakePipe("north");
  FileDescriptor south = cluster.folder().MakePipe("south");
};

constexpr const char* kPrompt = "max_delay = '0'";
constexpr const char* kIdles = "max_delay = '0', idle_timeout = '200 MS'";

// Its windows are so long that the clock does not close them while a test runs.
constexpr const char* kHourly =
    "SELECT start / 3600000 AS hour, SUM(n) FROM live WINDOW TUMBLING(ts, SIZE 1 HOUR)";

TEST_P(ClusterTime, EveryKindOfWindowClosesThoughAFilterDropsAllLaterRows) {
  Start(kPrompt, "", R"(
      WITH big AS (SELECT * FROM live WHERE n > 0),
           slid AS (SELECT end, SUM(n) AS n FROM big WINDOW SLIDING(ts, SIZE 2 SEC, ADVANCE BY 1 SEC)),
           sessions AS (SELECT end, SUM(n) AS n FROM slid WINDOW SESSION(end, GAP 5 SEC))
      SELECT end, SUM(n) FROM sessions WINDOW TUMBLING(end, SIZE 10 SEC))");
  Send(north, "1500,4\n");
  ASSERT_TRUE(Says("The next window closes when it reaches 2000."));
  EXPECT_EQ(Output(), "");
  Send(north, "10000,0\n");
  EXPECT_TRUE(Emits("10000,8\n"));
}

TEST_P(ClusterTime, AJoinClosesThoughAFilterDropsEveryRowOfOneSide) {
  Start(kPrompt, "", R"(
      SELECT live.n, none.n AS other FROM live LEFT JOIN
        (SELECT * FROM File(file_path = 'south', host = 'south', SCHEMA(ts INT64, n INT64)) WHERE n > 9) none
      ON live.n = none.n WINDOW TUMBLING(ts, SIZE 1 SEC))");
  Send(north, "500,1\n1000,2\n");
  Send(south, "500,1\n2000,1\n");
  EXPECT_TRUE(Emits("1,\n"));
  EXPECT_TRUE(Says("has dropped every row, 2 so far."));
}

TEST_P(ClusterTime, StatusNamesTheSourceThatHoldsAWindowBack) {
  Start(kPrompt, kPrompt, kHourly);
  Send(north, "100,1\n3600000,2\n");
  Send(south, "700,4\n");
  ASSERT_TRUE(
      Says("the watermark is 700. The next window closes when it reaches 3600000. The source "
           "'south' on south has been holding it back for "));
  ASSERT_TRUE(Says("set its idle_timeout"));
  EXPECT_EQ(Output(), "");
  const std::vector<Json> operators = cluster.StatusOf("q")["operators"].elements();
  EXPECT_THAT(operators.back()["operator"].text(), HasSubstr("Source File 'south'"));
  EXPECT_EQ(operators.back()["rows_out"].number(), 1);
  EXPECT_EQ(operators.back()["watermark"].text(), "700");
  Send(south, "3600000,8\n");
  EXPECT_TRUE(Emits("0,5\n"));
}

TEST_P(ClusterTime, AnIdleSourceKeepsItsRowsButHoldsNothingBackAndItsStragglersAreCounted) {
  Start(kPrompt, kIdles, kHourly);
  Send(south, "700,4\n");
  ASSERT_TRUE(Counts("rows_in", 1));
  Send(north, "100,1\n3600000,2\n");
  ASSERT_TRUE(Emits("0,5\n"));

  Send(south, "800,8\n900,8\n3600001,16\n");
  ASSERT_TRUE(Counts("late_rows", 2));
  EXPECT_THAT(Status(), HasSubstr("2 rows came too late for a window that had closed"));
  Send(north, "7200000,32\n");
  EXPECT_TRUE(Emits("0,5\n1,18\n"));
}

TEST_P(ClusterTime, TimeRunsOnByTheClockWhenAllSourcesAreIdle) {
  Start(kIdles, kIdles, R"(
      SELECT start, SUM(total) FROM (SELECT start, SUM(n) AS total FROM live WINDOW TUMBLING(ts, SIZE 500 MS))
      WINDOW TUMBLING(start, SIZE 1 SEC))");
  Send(north, "5000,1\n5600,2\n");
  EXPECT_TRUE(Emits("5000,3\n"));
}

TEST_P(ClusterTime, AnAlarmFiresOnASensorThatFallsSilent) {
  Start(kIdles, "",
        "SELECT start, end, MAX(n) FROM live WINDOW THRESHOLD(ts, n > 5, FOR 1 SEC, EMIT ON OPEN)");
  Send(north, "1000,9\n");
  ASSERT_TRUE(Emits("1000,,9\n"));
  Send(north, "3600000,1\n");
  EXPECT_TRUE(Emits("1000,,9\n1000,3600000,9\n"));
}

TEST_P(ClusterTime, ARunThatStaysOpenHoldsBackOnlyAWindowOverItsStart) {
  constexpr const char* kCounting = R"(
      SELECT COUNT(*) FROM (SELECT * FROM $0 GROUP BY n % 2 WINDOW THRESHOLD(ts, n > 5))
      WINDOW TUMBLING($1, SIZE 1 SEC))";
  const std::string rows = "0,6\n100,7\n200,1\n5000,1\n";
  const std::string by_start =
      absl::Substitute(kCounting, "File(file_path = 'south', SCHEMA(ts INT64, n INT64))", "start");
  ASSERT_EQ(cluster.Nebuli({"submit", "-e", by_start + " INTO Void() SET(name = 'held')"}).status,
            0);
  Start(kPrompt, "", absl::Substitute(kCounting, "live", "end"));
  Send(north, rows);
  Send(south, rows);
  EXPECT_TRUE(Emits("1\n"));
  EXPECT_TRUE(Eventually([&] {
    return absl::StrContains(cluster.Nebuli({"status", "held"}).output, "Go by `end` instead");
  }));
}

TEST_P(ClusterTime, OneTimeFromTheFarFutureMovesNoWatermark) {
  Start("max_delay = '0', max_clock_skew = '1 HOUR'", "", kHourly);
  const int64_t next_year = absl::ToUnixMillis(absl::Now() + absl::Hours(24 * 365));
  Send(north, absl::StrCat("100,1\n", next_year, ",2\n200,4\n3600000,8\n"));
  EXPECT_TRUE(Emits("0,5\n"));
  EXPECT_TRUE(Counts("bad_rows", 1));
  EXPECT_EQ(cluster.StatusOf("q")["late_rows"].number(), 0);
  EXPECT_THAT(Status(), HasSubstr("1 row from the future left out, first on line 2"));
}

TEST_P(ClusterTime, ARowIsLateOnceItsFirstWindowHasClosedAndThenCountsInNone) {
  Start(kPrompt, "",
        "SELECT start, SUM(n) FROM live WINDOW SLIDING(ts, SIZE 2 SEC, ADVANCE BY 1 SEC)");
  Send(north, "1500,1\n2100,2\n1900,4\n2000,8\n3000,16\n");
  EXPECT_TRUE(Emits("0,1\n1000,11\n"));
  EXPECT_TRUE(Counts("late_rows", 1));
  EXPECT_THAT(Status(), HasSubstr("Set max_delay = '1 SEC'"));
}

TEST_P(ClusterTime, ArrivalTimeWindowsCloseWithoutFurtherRows) {
  Start(kPrompt, kPrompt, "SELECT end - start, SUM(n) FROM live WINDOW TUMBLING(SIZE 200 MS)");
  Send(north, "0,7\n");
  EXPECT_TRUE(Emits("200,7\n"));
}

TEST_P(ClusterTime, LimitEndsAQueryWhoseSourcesStayOpen) {
  Start(kPrompt, kPrompt, "SELECT n FROM live LIMIT 2");
  Send(north, "0,1\n0,2\n0,3\n");
  EXPECT_TRUE(Holds([&] { return cluster.StatusOf("q")["state"].text() == "finished"; }));
  EXPECT_EQ(Output(), "1\n2\n");
}

TEST_P(ClusterTime, AFileFarAheadOfASilentSourceIsPausedUntilThatCatchesUp) {
  constexpr int kRows = 400'000;
  std::string rows;
  for (int row = 0; row < kRows; ++row)
    absl::StrAppend(&rows, row, ",", std::string(150, '0'), "1\n");
  cluster.folder().Write("big.csv", rows);
  Start(kPrompt, "", R"(
      SELECT COUNT(*) FROM (SELECT start FROM live RIGHT JOIN
        File(file_path = 'big.csv', host = 'south', SCHEMA(ts INT64, n INT64)) big ON FALSE
        WINDOW TUMBLING(ts, SIZE 1 SEC)) WINDOW TUMBLING(start, SIZE 1 HOUR))");
  ASSERT_TRUE(Says("is paused until the sources behind it catch up"));
  EXPECT_LT(cluster.StatusOf("q")["rows_in"].number(), kRows * 3 / 4);
  Send(north, "3600000,0\n");
  EXPECT_TRUE(Emits(absl::StrCat(kRows, "\n")));
}

TEST_P(ClusterTime, ASourceThatIsNotConnectedIsNotIdle) {
  const TcpServer server;
  Start(kPrompt, "",
        absl::Substitute(R"(
      SELECT SUM(n) FROM (SELECT * FROM live UNION SELECT * FROM TCP(socket_host = '127.0.0.1',
        socket_port = $0, connect_timeout_seconds = 0, idle_timeout = '1 MS', SCHEMA(ts INT64, n INT64)))
      WINDOW TUMBLING(ts, SIZE 1 SEC))",
                         server.port()));
  Send(north, "0,1\n1000,2\n");
  ASSERT_TRUE(Says("It has been silent for"));
  EXPECT_THAT(Status(), HasSubstr("(connecting to 127.0.0.1"));
  EXPECT_EQ(Output(), "");
  server.Listen();
  const FileDescriptor client = server.Accept();
  EXPECT_TRUE(Emits("1\n"));
}

TEST_P(ClusterTime, APipeCannotBeAggregatedWithoutAWindow) {
  const Outcome refused =
      cluster.Nebuli({"submit", "-e",
                      "SELECT COUNT(*) FROM File(file_path = 'north', SCHEMA(n INT)) INTO Void()"});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.errors, HasSubstr("'north' is live. Add a window"));
}

INSTANTIATE_TEST_SUITE_P(Placements, ClusterTime, testing::Values("nes", "cloud"),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace nes::test
