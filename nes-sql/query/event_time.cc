#include "nes-sql/query/event_time.h"

#include <utility>
#include <vector>

namespace nes::sql {

absl::StatusOr<Plan> AssignEventTime(const Plan& plan, const Expression& time,
                                     const Window& window) {
  if (const auto* source = plan.As<plan::Source>()) {
    plan::Source timed = *source;
    timed.event_time = {.time = time, .window = window};
    return Plan(std::move(timed), {}, plan.worker());
  }
  if (plan.As<Aggregate>() != nullptr) {
    // An aggregate's watermark bounds its first two columns, which are `start` and `end`.
    if (time.kind() == Expression::Kind::kColumn && time.column() < 2) return plan;
    return InvalidInput("A window over windows must take their `start` or `end` as its time.");
  }
  Expression input_time = time;
  if (const auto* project = plan.As<plan::Project>()) {
    NES_ASSIGN_OR_RETURN(input_time, time.Substitute(project->expressions));
  }
  std::vector<Plan> inputs = plan.inputs();
  for (Plan& input : inputs) {
    NES_ASSIGN_OR_RETURN(input, AssignEventTime(input, input_time, window));
  }
  return plan.WithInputs(std::move(inputs));
}

}  // namespace nes::sql
