// `report_every` gives early rows, and the same final ones as a query without it.
#include <algorithm>
#include <random>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "gmock/gmock.h"

#include "tests/cluster/durable_cluster.h"

namespace nes::test {
namespace {

constexpr const char* kOften = "report_every = '10 MS'";

using EarlyReportTest = DurableCluster;

TEST_F(EarlyReportTest, OnlyGroupsThatHaveChangedAreReported) {
  cluster.Submit(
      Named("sums", "SELECT start, n, COUNT(*) FROM s GROUP BY n WINDOW TUMBLING(ts, SIZE 1 HOUR)",
            std::string(kOften) + ", placement = 'cloud'"));
  std::string expected;
  const auto exchange = [&](const char* sent, const char* reported) {
    Send(sent);
    AwaitFile("sums", expected += reported);
  };
  exchange("100,1\n", "0,1,1,false\n");
  exchange("200,2\n", "0,2,1,false\n");
  exchange("300,1\n", "0,1,2,false\n");
  Finish("sums");
  EXPECT_THAT(Lines(cluster.folder().Read("sums.csv").substr(expected.size())),
              testing::UnorderedElementsAre("0,1,2,true", "0,2,1,true"));
}

TEST_F(EarlyReportTest, TheFinalRowsAreThoseOfAPlainQueryAcrossARestart) {
  const std::string select =
      "SELECT start, n, COUNT(*), SUM(ts), MEDIAN(ts) FROM s GROUP BY n "
      "WINDOW SLIDING(ts, SIZE 3 SEC, ADVANCE BY 1 SEC)";
  cluster.Submit(Named("plain", select) + Named("early", select, kOften));
  std::mt19937 random(2);
  for (int step = 0; step < 40; ++step) {
    const size_t before = cluster.folder().Read("early.csv").size();
    std::string rows;
    for (int row = 0; row < 200; ++row)
      absl::StrAppend(&rows, (200 * step) + row, ",", random() % 5, "\n");
    Send(rows);
    ASSERT_TRUE(Eventually([&] { return cluster.folder().Read("early.csv").size() > before; }));
    if (step != 22) continue;
    cluster.KillWorker("cloud");
    StartCloud();
  }
  Finish("plain");
  Finish("early");
  std::vector<std::string> final_rows;
  std::set<std::string> closed;  // Windows and keys.
  size_t early_rows = 0;
  for (const std::string& line : Lines(cluster.folder().Read("early.csv"))) {
    const std::string group = line.substr(0, line.find(',') + 2);
    EXPECT_FALSE(closed.contains(group)) << line;
    early_rows += absl::EndsWith(line, ",false") ? 1 : 0;
    if (!absl::EndsWith(line, ",true")) continue;
    closed.insert(group);
    final_rows.emplace_back(absl::StripSuffix(line, ",true"));
  }
  std::ranges::sort(final_rows);
  EXPECT_EQ(final_rows, SortedLines(cluster.folder().Read("plain.csv")));
  EXPECT_GT(early_rows, 40);
}

}  // namespace
}  // namespace nes::test
