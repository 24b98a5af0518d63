#include "nes-plan/proto/plan_proto.h"

#include <random>

#include "gtest/gtest.h"

#include "nes-compiler/compiler.h"
#include "nes-plan/plan_text.h"
#include "tests/support/status_assertions.h"
#include "tests/unit/planning.h"

namespace nes {
namespace {

std::vector<Plan> Fragments() {
  return test::PlanFragments(R"(
      CREATE WORKER 'cloud'; CREATE WORKER 'edge' SET(downstream = 'cloud');
      CREATE LOGICAL SOURCE s(ts TIMESTAMP, site TEXT, n INT16, x FLOAT32);
      CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = 'a', host = 'edge', tags.site = 'A');
      CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = 'b', host = 'edge', tags.site = NULL);
      SELECT end, site, AVG(x / n), COUNT(*) FROM s WHERE n IN (1, 2) OR x < 0.5 GROUP BY site
      WINDOW TUMBLING(ts, SIZE 1 MIN) INTO Print(format = 'json'))");
}

TEST(PlanProto, ReadsBackWhatItWrote) {
  for (const Plan& fragment : Fragments()) {
    ASSERT_OK_AND_ASSIGN(const Plan read, FromProto(ToProto(fragment)));
    EXPECT_EQ(DescribePlan(read), DescribePlan(fragment));
    EXPECT_EQ(read.schema(), fragment.schema());
  }
}

// Whatever passes the checks must also be safe to print and to generate code for.
TEST(PlanProto, RefusesADamagedPlanOrMakesASoundOneOfIt) {
  std::mt19937 random(5);
  int refused = 0;
  int accepted = 0;
  for (const Plan& fragment : Fragments()) {
    const std::string intact = ToProto(fragment).SerializeAsString();
    for (int round = 0; round < 3000; ++round) {
      std::string damaged = intact;
      damaged[random() % damaged.size()] = static_cast<char>(random() % 8);
      proto::Plan message;
      if (damaged == intact || !message.ParseFromString(damaged)) continue;
      const absl::StatusOr<Plan> plan = FromProto(message);
      ++(plan.ok() ? accepted : refused);
      if (plan.ok() && accepted % 8 == 0) {
        EXPECT_NE(DescribePlan(*plan) + DescribeGeneratedCode(*plan), "");
      }
    }
  }
  EXPECT_GT(refused, 500);
  EXPECT_GT(accepted, 100);
}

}  // namespace
}  // namespace nes
