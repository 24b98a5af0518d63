#include "gmock/gmock.h"

#include "nes-plan/plan_text.h"
#include "tests/unit/planning.h"

namespace nes {
namespace {

using testing::HasSubstr;
using testing::Not;

Plan PlanOf(const std::string& query) {
  return test::PlanFragments(
      "CREATE LOGICAL SOURCE s(n INT64);"
      "CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = 'a');" +
      query)[0];
}

std::string Describe(const std::string& query) { return DescribePlan(PlanOf(query)); }

TEST(FoldConstants, ComputesThePartsThatReadNoColumn) {
  const std::string plan = Describe("SELECT n + 2 * 3 AS m FROM s WHERE n > LENGTH('a' || 12)");
  EXPECT_THAT(plan, HasSubstr("Project n + 6 AS m"));
  EXPECT_THAT(plan, HasSubstr("Filter n > 3"));
}

TEST(FoldConstants, DropsOnlyAFilterThatAlwaysHolds) {
  EXPECT_THAT(Describe("SELECT n FROM s WHERE 1 < 2"), Not(HasSubstr("Filter")));
  EXPECT_THAT(Describe("SELECT n FROM s WHERE 1 < NULL"), HasSubstr("Filter NULL"));
}

TEST(FoldConstants, LeavesWhatWouldFailUnlessItIsNotReached) {
  EXPECT_THAT(Describe("SELECT 1 / (2 - 2) AS m FROM s"), HasSubstr("Project 1 / 0 AS m"));
  EXPECT_THAT(Describe("SELECT IF(FALSE, 1 / 0, 2) AS m FROM s"), HasSubstr("Project 2 AS m"));
}

TEST(FoldConstants, KeepsLongTextsOutOfThePlan) {
  EXPECT_THAT(Describe("SELECT REPEAT('x', 1000 * 1000) AS m FROM s"),
              HasSubstr("REPEAT('x', 1000000)"));
}

TEST(FoldConstants, KeepsTheSchema) {
  EXPECT_TRUE(PlanOf("SELECT NULLIF(1, 2) FROM s").input().schema()[0].nullable);
}

}  // namespace
}  // namespace nes
