#include "tests/unit/planning.h"

#include "gtest/gtest.h"

#include "nes-coordinator/planning/script_planner.h"

namespace nes::test {

std::vector<Plan> PlanFragments(const std::string& script, const std::string& placement) {
  proto::Script message;
  message.add_parts()->set_sql(script);
  message.set_placement(placement);
  const absl::StatusOr<PlannedScript> planned =
      PlanScript(message, Purpose::kRun, {.implicit_worker = "local"}, /*ask=*/nullptr);
  EXPECT_EQ(planned.status(), absl::OkStatus());
  NES_CHECK(planned.ok() && planned->queries.size() == 1);
  return planned->queries[0].fragments;
}

}  // namespace nes::test
