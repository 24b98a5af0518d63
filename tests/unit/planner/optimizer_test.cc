#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "gmock/gmock.h"

#include "nes-plan/plan_text.h"
#include "tests/unit/planning.h"

namespace nes {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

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

TEST(Optimizer, NesStartsAnAggregateAtTheSourcesMergesItOnTheWayAndFinishesItInTheCloud) {
  EXPECT_EQ(PlanOn("b", kWindowed, "nes"), R"(
Send (start, N_SUM#0) to gateway on channel 2
  Partial aggregate SUM(n) in tumbling windows of 1 SEC
    Project ts, n
      Filter n > 1
        Source File 'b' as CSV (ts, n, note), time = ts
)");
  EXPECT_EQ(PlanOn("gateway", kWindowed, "nes"), R"(
Send (start, N_SUM#0) to cloud on channel 3
  Merge partial aggregates SUM(n) in tumbling windows of 1 SEC
    Union
      Receive from a on channel 1
      Receive from b on channel 2
)");
  EXPECT_EQ(PlanOn("cloud", kWindowed, "nes"), R"(
Return (N_SUM) to the client
  Project N_SUM
    Final aggregate SUM(n) in tumbling windows of 1 SEC
      Receive from gateway on channel 3
)");
}

TEST(Optimizer, CloudPutsAnAggregateTogetherAgain) {
  EXPECT_THAT(PlanOn("cloud", kWindowed, "cloud"), HasSubstr("\n    Aggregate SUM(n) in"));
  EXPECT_THAT(PlanOn("cloud", kWindowed, "cloud"), Not(HasSubstr("artial")));
}

TEST(Optimizer, NesLeavesWhatGrowsTheDataToTheCloudButShipsOnlyWhatIsRead) {
  EXPECT_EQ(PlanOn("a", "SELECT n, n + 1, n + 2 FROM s", "nes"), R"(
Send (n) to gateway on channel 1
  Project n
    Source File 'a' as CSV (ts, n, note)
)");
}

TEST(Optimizer, AnOperatorMovesOnFromAWorkerThatIsFull) {
  const std::string query = absl::StrCat(
      "CREATE OR REPLACE WORKER 'a' SET(downstream = 'gateway', capacity = 1);", kWindowed);
  for (const char* placement : {"nes", "fog"}) {
    EXPECT_THAT(PlanOn("a", query, placement),
                AllOf(HasSubstr("Filter"), Not(HasSubstr("aggregate"))));
    EXPECT_THAT(PlanOn("gateway", query, placement), HasSubstr("Partial aggregate"));
  }
}

TEST(Optimizer, RtrWeighsASlowLinkAgainstASlowWorker) {
  const auto on_a = [](const char* traits, const char* placement) {
    return PlanOn("a",
                  absl::StrCat("CREATE OR REPLACE WORKER 'a' SET(downstream = 'gateway', ", traits,
                               ");", kWindowed),
                  placement);
  };
  EXPECT_THAT(on_a("bandwidth = '20 KB'", "rtr"), HasSubstr("Partial aggregate"));
  EXPECT_THAT(on_a("cpu = 0.00003", "rtr"), Not(HasSubstr("Filter")));
  EXPECT_THAT(on_a("bandwidth = '20 KB'", "rtr-rp"), Not(HasSubstr("Filter")));
}

constexpr const char* kTagged = R"(
CREATE LOGICAL SOURCE t(ts INT64, site TEXT, floor INT32, n INT64);
CREATE PHYSICAL SOURCE FOR t TYPE File SET(file_path = 'a', host = 'a', tags.site = 'A', tags.floor = 1);
CREATE PHYSICAL SOURCE FOR t TYPE File SET(file_path = 'b', host = 'b', tags.site = 'B', tags.floor = 1);
)";

TEST(Optimizer, FogRunsAnOperatorWhollyWhereTagsPinItsKey) {
  const auto on_a = [](const char* query) {
    return PlanOn("a", absl::StrCat(kTagged, query), "fog");
  };
  EXPECT_THAT(on_a("SELECT site, SUM(n) FROM t GROUP BY site WINDOW SESSION(ts, GAP 1 SEC)"),
              HasSubstr(" Aggregate SUM(n) by site"));
  EXPECT_THAT(
      on_a("SELECT x.n FROM t x JOIN t y ON x.site = y.site WINDOW TUMBLING(ts, SIZE 1 SEC)"),
      HasSubstr("Join on"));
  EXPECT_THAT(on_a("SELECT floor, SUM(n) FROM t GROUP BY floor WINDOW TUMBLING(ts, SIZE 1 SEC)"),
              HasSubstr("Partial aggregate"));
}

TEST(Optimizer, LeavesOutASourceWhoseTagsCannotPassTheFilter) {
  const std::string query = absl::StrCat(kTagged, "SELECT n FROM t WHERE n > 1 AND site = 'B'");
  EXPECT_EQ(PlanOn("a", query, "cloud"), "\n");
  EXPECT_THAT(PlanOn("b", query, "cloud"), HasSubstr("Source"));
}

constexpr const char* kJoin =
    "SELECT x.n FROM s x $0 JOIN s y ON x.n = y.n AND y.ts > 5 WINDOW TUMBLING(ts, SIZE 1 SEC) "
    "WHERE $1";

TEST(Optimizer, PushesConditionsThroughAJoinAndShipsOnlyWhatIsRead) {
  const std::string query = absl::Substitute(kJoin, "", "x.note = 'a' || 'b' AND x.ts < y.ts");
  EXPECT_THAT(PlanOn("a", query, "nes"), HasSubstr(R"(
  Project ts, n
    Filter note = 'ab'
      Source)"));
  EXPECT_THAT(PlanOn("a", query, "nes"), HasSubstr("Filter ts > 5"));
  EXPECT_THAT(PlanOn("cloud", query, "nes"),
              HasSubstr("Project n\n    Join on (left.n = right.n) AND (left.ts < right.ts) in"));
}

TEST(Optimizer, KeepsAFilterAboveAJoinIfItSeesPaddingOrCanFail) {
  EXPECT_THAT(PlanOn("cloud", absl::Substitute(kJoin, "LEFT", "y.n IS NULL"), "nes"),
              HasSubstr("Filter ISNULL(n)\n      Left join on left.n = right.n in"));
  EXPECT_THAT(PlanOn("cloud", absl::Substitute(kJoin, "", "10 / x.n > 1"), "nes"),
              HasSubstr("Filter (10 / n) > 1\n      Join on left.n = right.n in"));
}

TEST(Optimizer, FiltersAndPrunesBeforeAnUnnestAtEachSource) {
  EXPECT_THAT(PlanOn("a", "SELECT ts, x FROM s, UNNEST([n]) AS x WHERE ts > 5 AND x > 1", "fog"),
              HasSubstr(R"(
    Filter x > 1
      Unnest ARRAY(n) AS x
        Project ARRAY(n), ts
          Filter ts > 5
            Source)"));
}

TEST(Optimizer, LeavesOutAggregatesThatNothingReads) {
  EXPECT_THAT(PlanOn("a", "SELECT low FROM (SELECT MIN(n) AS low, MAX(note) FROM s)", "nes"),
              HasSubstr("Partial aggregate MIN(n) over the whole input"));
}

}  // namespace
}  // namespace nes
