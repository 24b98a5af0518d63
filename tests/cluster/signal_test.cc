// As-of joins and patterns on sources that stay open.
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"

#include "tests/support/cluster.h"
#include "tests/support/send.h"

namespace nes::test {
namespace {

using testing::HasSubstr;

// The pipe `fast` is on an edge, and `slow` in the cloud.
class SignalTest : public testing::Test {
 protected:
  SignalTest() {
    cluster.StartWorker("cloud");
    cluster.StartWorker("edge", {"--downstream", "cloud"});
  }

  void Start(const std::string& fast_options, const std::string& query) const {
    cluster.Submit(
        absl::StrCat("CREATE LOGICAL SOURCE fast(ts INT64, k INT64); CREATE LOGICAL SOURCE slow(ts "
                     "INT64, n INT64);"
                     "CREATE PHYSICAL SOURCE FOR slow TYPE File SET(file_path = 'slow', "
                     "idle_timeout = '100 MS', host = 'cloud');"
                     "CREATE PHYSICAL SOURCE FOR fast TYPE File SET(file_path = 'fast', host = "
                     "'edge', max_delay = '0'",
                     fast_options, ");", query,
                     " INTO File(file_path = 'out', header = FALSE) SET(name = 'q')"));
  }

  void AwaitRows(const std::string& rows) const {
    EXPECT_TRUE(Eventually([&] { return cluster.folder().Read("out") == rows; }))
        << cluster.folder().Read("out");
  }

  Cluster cluster;
  FileDescriptor fast = cluster.folder().MakePipe("fast");
  FileDescriptor slow = cluster.folder().MakePipe("slow");
};

TEST_F(SignalTest, AnIdleFeedDoesNotHoldAnAsOfJoinBackAndItsLateRowsServeLaterOnes) {
  Start("", "SELECT fast.ts, n FROM fast ASOF LEFT JOIN slow ON fast.ts >= slow.ts");
  Send(fast, "1000,0\n2000,0\n");
  AwaitRows("1000,\n");
  Send(slow, "900,7\n500,6\n");
  cluster.AwaitCount("q", "late_rows", 2);
  Send(fast, "3000,0\n");
  AwaitRows("1000,\n2000,7\n");
}

TEST_F(SignalTest, AnAbsenceFiresWhenAllSensorsAreSilent) {
  Send(fast, "0,1\n0,2\n100,1\n");
  Start(", idle_timeout = '100 MS'",
        "PATTERN silent := Heard SEQ NOT Again FROM fast Heard, fast Again PARTITION BY k "
        "ORDER BY ts WITHIN 1 SEC SELECT k, Heard.ts");
  AwaitRows("2,0\n1,100\n");
}

TEST_F(SignalTest, AnAbsenceFiresForASensorWithoutAClock) {
  Send(fast, ",7\n");
  Start("",
        "PATTERN silent := Heard SEQ NOT Again FROM fast Heard, fast Again PARTITION BY k "
        "WITHIN 100 MS SELECT k");
  AwaitRows("7\n");
}

TEST_F(SignalTest, APatternAndItsInputsMoveWithTheirState) {
  Start("",
        "SELECT * FROM RESAMPLE(fast, ts, EVERY 1 SEC) MATCH_RECOGNIZE(ORDER BY ts MEASURES "
        "COUNT(*), SUM(k) PATTERN (Up+ Down) DEFINE Up AS k > 0, Down AS k = 0)");
  Send(fast, "0,1\n2000,3\n2001,3\n");
  cluster.AwaitCount("q", "rows_in", 3);
  cluster.Do({"move", "q", "--placement", "fog"});
  Send(fast, "3000,0\n3001,0\n");
  AwaitRows("4,6.0\n");
}

TEST_F(SignalTest, APatternWithTooManyPartialMatchesFailsAlone) {
  Start("", "PATTERN p := A SEQ B FROM fast A, fast B ORDER BY ts WHERE B.k > 0 SELECT A.ts");
  std::string rows;
  for (int row = 0; row <= 10'000; ++row) rows += "0,0\n";
  Send(fast, rows + "1,0\n");
  cluster.AwaitState("q", "failed");
  EXPECT_THAT(cluster.Nebuli({"status", "q"}).output,
              HasSubstr("more than 10000 partial matches for one key"));
  cluster.folder().Write("one.csv", "n\n1\n");
  EXPECT_EQ(cluster.Nebuli({"submit", "--wait", "-e", "SELECT n FROM 'one.csv'"}).output, "n\n1\n");
}

}  // namespace
}  // namespace nes::test
