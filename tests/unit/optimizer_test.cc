#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"

#include "nes-plan/plan_text.h"
#include "tests/unit/planning.h"

namespace nes {
namespace {

// Two sensors behind one gateway.
constexpr const char* kDefinitions = R"(
CREATE WORKER 'cloud'; CREATE WORKER 'gateway' SET(downstream = 'cloud');
CREATE WORKER 'a' SET(downstream = 'gateway'); CREATE WORKER 'b' SET(downstream = 'gateway');
CREATE LOGICAL SOURCE s(ts INT64, n INT64, note TEXT);
CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = 'a', host = 'a');
CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = 'b', host = 'b');
)";

constexpr const char* kWindowed =
    "SELECT SUM(n) FROM s WHERE n > 1 WINDOW TUMBLING(ts, SIZE 1 SEC)";

std::string PlanOn(const std::string& worker, const std::string& query,
                   const std::string& placement) {
  std::string text = "\n";
  for (const Plan& fragment : test::PlanFragments(kDefinitions + query, placement)) {
    if (fragment.worker() == worker) text += DescribePlan(fragment);
  }
  return text;
}

TEST(Optimizer, PushesFiltersAndProjectionsThroughSubqueriesToEachSource) {
  EXPECT_EQ(
      PlanOn("a", "SELECT twice FROM (SELECT n * 2 AS twice, note FROM s) WHERE twice > 4", "nes"),
      R"(
Send (twice) to gateway on channel 1
  Project n * 2 AS twice
    Filter (n * 2) > 4
      Source File 'a' as CSV (ts, n, note)
)");
}

TEST(Optimizer, CloudShipsEveryColumnAndLeavesOnlyTimeAtTheSource) {
  EXPECT_EQ(PlanOn("a", kWindowed, "cloud"), R"(
Send (ts, n, note) to gateway on channel 1
  Source File 'a' as CSV (ts, n, note), time = ts
)");
}

TEST(Optimizer, FogFinishesAnAggregateWhereTheRoutesMeet) {
  EXPECT_EQ(PlanOn("gateway", kWindowed, "fog"), R"(
Send (N_SUM) to cloud on channel 3
  Project N_SUM
    Final aggregate SUM(n) in tumbling windows of 1 SEC
      Union
        Receive from a on channel 1
        Receive from b on channel 2
)");
}

TEST(Optimizer, NesStartsAnAggregateAtTheSourcesAndFinishesItInTheCloud) {
  EXPECT_EQ(PlanOn("b", kWindowed, "nes"), R"(
Send (start, N_SUM#0) to gateway on channel 3
  Partial aggregate SUM(n) in tumbling windows of 1 SEC
    Project ts, n
      Filter n > 1
        Source File 'b' as CSV (ts, n, note), time = ts
)");
  EXPECT_EQ(PlanOn("cloud", kWindowed, "nes"), R"(
Return (N_SUM) to the client
  Project N_SUM
    Final aggregate SUM(n) in tumbling windows of 1 SEC
      Union
        Receive from gateway on channel 2
        Receive from gateway on channel 4
)");
}

}  // namespace
}  // namespace nes
