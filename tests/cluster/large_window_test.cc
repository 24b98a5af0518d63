// Windows with more rows than a task takes, so that they are worked on in parts.
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"

#include "tests/support/process.h"

namespace nes::test {
namespace {

class LargeWindow : public testing::Test {
 protected:
  static constexpr int kRows = 30'000;

  // Row n has the time n, in descending order.
  LargeWindow() {
    std::string rows;
    for (int n = kRows; n-- > 0;) absl::StrAppend(&rows, n, ",", n, "\n");
    folder.Write("s.csv", rows);
  }

  std::string Rows(const std::string& query) const {
    const Outcome outcome = RunToEnd(
        folder, {"nebuli", "run", "--threads", "4", "--block-size", "16384", "-e",
                 absl::StrCat("CREATE LOGICAL SOURCE s(ts INT64, n INT64);"
                              "CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = 's.csv');",
                              query, " INTO Print()")});
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    return outcome.output;
  }

  Folder folder;
};

TEST_F(LargeWindow, AFullJoinPadsEachUnmatchedRowOnce) {
  EXPECT_EQ(
      Rows("SELECT COUNT(*), COUNT(a.n), COUNT(b.n) FROM s a FULL JOIN s b ON a.n = b.n + 10000 "
           "WINDOW TUMBLING(ts, SIZE 1 MIN)"),
      "40000,30000,30000\n");
}

TEST_F(LargeWindow, AJoinOnAFrequentKeyGivesEveryPair) {
  EXPECT_EQ(Rows("SELECT COUNT(*) FROM s a JOIN s b ON a.n % 100 = b.n % 100 WINDOW TUMBLING(ts, "
                 "SIZE 1 MIN)"),
            absl::StrCat(kRows * (kRows / 100), "\n"));
}

TEST_F(LargeWindow, SortsAndKeepsTheTop) {
  std::string ascending;
  for (int n = 0; n < kRows; ++n) absl::StrAppend(&ascending, n, "\n");
  EXPECT_EQ(Rows("SELECT n FROM s ORDER BY n"), ascending);
  EXPECT_EQ(Rows("SELECT n FROM s ORDER BY n % 10000 DESC, n LIMIT 2 OFFSET 2"), "29999\n9998\n");
}

TEST_F(LargeWindow, RowsAreReleasedInOrderAcrossTasks) {
  EXPECT_EQ(Rows("SELECT COUNT(*) FROM (SELECT n - LAG(n) OVER (ORDER BY ts) AS step FROM s) WHERE "
                 "step = 1"),
            absl::StrCat(kRows - 1, "\n"));
}

// The last window would fail. Whether it gets that far depends on timing, but the query must end.
TEST_F(LargeWindow, ALimitEndsAnOuterJoinThatFailsLater) {
  const Outcome outcome = RunToEnd(
      folder, {"nebuli", "run", "-e",
               "WITH s AS (SELECT * FROM File(file_path = 's.csv', SCHEMA(ts INT64, n INT64))) "
               "SELECT a.n FROM s a FULL JOIN s b ON a.n = b.n AND a.n / (b.n - 25000) < 9 "
               "WINDOW TUMBLING(ts, SIZE 10 SEC) LIMIT 1"});
  if (outcome.status == 0) {
    EXPECT_EQ(outcome.output, "n\n0\n");
  } else {
    EXPECT_THAT(outcome.errors, testing::HasSubstr("Division by zero"));
  }
}

}  // namespace
}  // namespace nes::test
