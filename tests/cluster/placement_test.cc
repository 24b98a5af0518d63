// Queries across worker processes give the rows that a plain loop computes.
#include <algorithm>
#include <map>
#include <random>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"

#include "tests/support/cluster.h"

namespace nes::test {
namespace {

using testing::HasSubstr;

constexpr int kRowsPerSite = 60'000;

constexpr const char* kScript = R"(
CREATE WORKER 'cloud' SET(tier = 'cloud');
CREATE WORKER 'north' SET(tier = 'fog', downstream = 'cloud');
CREATE WORKER 'south' SET(tier = 'fog', downstream = 'cloud');
CREATE LOGICAL SOURCE speeds(ts INT64 NOT NULL, sensor TEXT NOT NULL, speed INT32);
CREATE PHYSICAL SOURCE FOR speeds TYPE File SET(file_path = 'north.csv', host = 'north');
CREATE PHYSICAL SOURCE FOR speeds TYPE File SET(file_path = 'south.csv', host = 'south');
SELECT start, sensor, COUNT(*) AS n, SUM(speed) AS total, MIN(speed) AS lowest
FROM speeds WHERE speed < 60 GROUP BY sensor WINDOW TUMBLING(ts, SIZE 1 MIN)
INTO File(file_path = 'slow.csv', host = 'cloud') SET(name = 'slow');
)";

// Writes both sites' files, and returns the expected output. The sites share their sensors, so each
// result needs partial states from both.
std::vector<std::string> GenerateTraffic(const Folder& folder) {
  struct Group {
    int count = 0;
    int total = 0;
    int lowest = 1000;
  };
  std::map<std::string, Group> groups;
  std::mt19937 random(7);
  for (const char* file : {"north.csv", "south.csv"}) {
    std::string text = "ts,sensor,speed\n";
    for (int row = 0; row < kRowsPerSite; ++row) {
      const int time = (row * 20) + static_cast<int>(random() % 5000);
      const std::string sensor = absl::StrCat("induction-loop-", random() % 40);
      const int speed = static_cast<int>(random() % 120);
      const bool is_missing = random() % 50 == 0;
      absl::StrAppend(&text, time, ",", sensor, ",", is_missing ? "" : absl::StrCat(speed), "\n");
      if (is_missing || speed >= 60) continue;
      Group& group = groups[absl::StrCat(time / 60'000 * 60'000, ",", sensor)];
      group = {group.count + 1, group.total + speed, std::min(group.lowest, speed)};
    }
    folder.Write(file, text);
  }
  std::vector<std::string> lines = {"start,sensor,n,total,lowest"};
  for (const auto& [key, group] : groups) {
    lines.push_back(absl::StrCat(key, ",", group.count, ",", group.total, ",", group.lowest));
  }
  std::ranges::sort(lines);
  return lines;
}

int64_t BytesOnLinks(const Json& query) {
  int64_t bytes = 0;
  for (const Json& link : query["links"].elements()) bytes += link["bytes"].number();
  return bytes;
}

TEST(ClusterPlacement, AllGiveTheSameRowsAndNesShipsFarLessThanCloud) {
  Cluster cluster;
  const std::vector<std::string> expected = GenerateTraffic(cluster.folder());
  cluster.folder().Write("slow.sql", kScript);
  for (const char* name : {"cloud", "north", "south"}) cluster.StartWorker(name);

  std::map<std::string, int64_t> bytes;
  for (const char* placement : {"cloud", "fog", "nes", "rtr", "rtr-rp"}) {
    SCOPED_TRACE(placement);
    const Outcome outcome =
        cluster.Nebuli({"submit", "slow.sql", "--wait", "--placement", placement});
    ASSERT_EQ(outcome.status, 0) << outcome.errors;
    EXPECT_EQ(SortedLines(cluster.folder().Read("slow.csv")), expected);
    const Json status = cluster.StatusOf("slow");
    EXPECT_EQ(status["state"].text(), "finished");
    EXPECT_EQ(status["rows_in"].number(), 2 * kRowsPerSite);
    EXPECT_EQ(status["rows_out"].number(), expected.size() - 1);
    EXPECT_EQ(status["links"].elements().size(), 2);
    bytes[placement] = BytesOnLinks(status);
  }
  EXPECT_GT(bytes["nes"], 0);
  EXPECT_LT(bytes["nes"] * 10, bytes["cloud"]);
}

TEST(ClusterPlacement, TakesTheTopologyFromFlagsAndKeepsTheOrderThroughARelay) {
  Cluster cluster;
  std::string numbers = "n\n";
  for (int number = 0; number < 1'000'000; ++number) absl::StrAppend(&numbers, number, "\n");
  cluster.folder().Write("numbers.csv", numbers);
  cluster.StartWorker("probe", {"--tier", "sensor", "--downstream", "gateway"});
  cluster.StartWorker("gateway", {"--downstream", "hub"});
  cluster.StartWorker("hub");

  const Outcome outcome = cluster.Nebuli({"submit", "-e", R"(
      CREATE LOGICAL SOURCE numbers(n INT64);
      CREATE PHYSICAL SOURCE FOR numbers TYPE File SET(file_path = 'numbers.csv', host = 'probe');
      SELECT n FROM numbers SET(name = 'all'))"});
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_TRUE(outcome.output == numbers);
  const std::vector<Json> links = cluster.StatusOf("all")["links"].elements();
  ASSERT_EQ(links.size(), 2);
  EXPECT_EQ(links[0]["from"].text() + links[0]["to"].text(), "gatewayhub");
  EXPECT_EQ(links[1]["rows"].number(), 1'000'000);
  EXPECT_THAT(cluster.Nebuli({"topology"}).output,
              testing::ContainsRegex("gateway +fog +hub +connected"));
}

TEST(ClusterPlacement, ExplainShowsEachWorkersPlanAndChangesNothing) {
  Cluster cluster;
  cluster.folder().Write("slow.sql", kScript);
  const Outcome plain = cluster.Nebuli({"explain", "slow.sql"});
  EXPECT_THAT(plain.output, HasSubstr("On north:\n  Send"));
  EXPECT_THAT(plain.output,
              HasSubstr("Final aggregate COUNT(*), SUM(speed), MIN(speed) by sensor"));
  EXPECT_THAT(plain.output, testing::Not(HasSubstr("llvm.func")));

  for (const char* name : {"cloud", "north", "south"}) cluster.StartWorker(name);
  const Outcome with_code = cluster.Nebuli({"explain", "slow.sql", "--mlir"});
  EXPECT_THAT(with_code.output, HasSubstr("llvm.func @filter_0"));
  EXPECT_THAT(with_code.output, HasSubstr("scf.while"));
  EXPECT_EQ(cluster.Nebuli({"status", "--json"}).output, "{\"queries\": []}\n");
  EXPECT_FALSE(std::filesystem::exists(cluster.folder().path() / "slow.csv"));
}

}  // namespace
}  // namespace nes::test
