#include <utility>
#include <vector>

#include "nes-optimizer/placement/strategy.h"

namespace nes {
namespace {

// Which of an operator's input columns matter, given which of its output columns do.
std::vector<bool> ColumnsRead(const Plan& plan, const Plan& input, std::vector<bool> wanted) {
  if (const auto* filter = plan.As<plan::Filter>()) filter->condition.MarkColumns(wanted);
  if (plan.As<plan::Filter>() != nullptr || plan.As<plan::Union>() != nullptr) return wanted;
  const auto* project = plan.As<plan::Project>();
  std::vector<bool> read(input.schema().size(), project == nullptr);
  if (project != nullptr) {
    for (const Expression& expression : project->expressions) expression.MarkColumns(read);
  }
  return read;
}

// Here every column is shipped and so converted, but one that the query does not read must not
// fail it: under the other strategies nobody would have looked.
Plan TolerateUnread(const Plan& plan, std::vector<bool> read) {
  plan::Source source = *plan.As<plan::Source>();
  if (source.event_time) source.event_time->time.MarkColumns(read);
  for (size_t index = 0; index < source.schema.size(); ++index) {
    if (read[index]) continue;
    source.schema[index].nullable = true;
    source.unread_columns.insert(index);
  }
  return {std::move(source), {}, plan.worker()};
}

Plan PlaceOn(const std::string& worker, const Plan& plan, const std::vector<bool>& wanted) {
  if (plan.As<plan::Source>() != nullptr) return TolerateUnread(plan, wanted);

  std::vector<Plan> inputs = plan.inputs();
  for (Plan& input : inputs) input = PlaceOn(worker, input, ColumnsRead(plan, input, wanted));
  return {plan.operation(), std::move(inputs), worker};
}

const PlacementRegistration kCloud({
    .name = "cloud",
    .summary =
        "Everything runs on the sink's worker. The others forward every column of every row.",
    .place =
        [](const Plan& plan, const Routes& routes) {
          return PlaceOn(routes.destination(), plan, std::vector(plan.schema().size(), true));
        },
});

}  // namespace
}  // namespace nes
