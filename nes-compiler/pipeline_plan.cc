#include "nes-compiler/pipeline_plan.h"

#include <utility>

#include "nes-plan/analysis/expansion.h"

namespace nes {
namespace {

void Prepend(Step step, PipelinePlan& pipeline) {
  pipeline.steps.insert(pipeline.steps.begin(), std::move(step));
}

// Ends `rest` at the operator of `plan`, which feeds it.
PipelinePlan FedBy(const Plan& plan, size_t number, PipelinePlan rest) {
  rest.origin = plan;
  rest.origin_number = number;
  rest.input = plan.schema();
  if (const auto* aggregate = plan.As<Aggregate>();
      aggregate != nullptr && !aggregate->writes_states && !rest.is_shared) {
    rest.input = aggregate->ClosedSchema();
    Prepend(MapLower(*aggregate), rest);
  }
  return rest;
}

// What a stateful operator needs done to the rows of one input before it consumes them.
std::vector<Step> StepsInto(const Plan& plan, size_t side) {
  const Schema& input = plan.inputs()[side].schema();
  if (const auto* aggregate = plan.As<Aggregate>();
      aggregate != nullptr && !aggregate->reads_states) {
    return {MapLift(*aggregate, input)};
  }
  if (plan.As<plan::Join>() == nullptr) return {};
  return {MapProject(JoinLayout(plan).sides[side].with_keys, input)};
}

// Adds the pipelines that produce the rows of `plan`, and go on with them as `rest` does.
void Collect(const Plan& plan, size_t number, PipelinePlan rest,
             absl::FunctionRef<bool(size_t)> is_shared, std::vector<PipelinePlan>& pipelines) {
  std::optional<size_t> own;
  if (const auto* filter = plan.As<plan::Filter>()) {
    Prepend(*filter, rest);
    rest.counted_numbers.insert(rest.counted_numbers.begin(), number);
  } else if (IsExpansion(plan)) {
    rest.expansions.insert(rest.expansions.begin(),
                           {.expansion = plan, .steps = std::exchange(rest.steps, {})});
    rest.counted_numbers.insert(rest.counted_numbers.begin(), number);
  } else if (const auto* project = plan.As<plan::Project>()) {
    Prepend(MapProject(*project, plan.input().schema()), rest);
  } else if (plan.As<plan::Union>() == nullptr) {
    own = pipelines.size();
    rest.is_shared = is_shared(number);
    pipelines.push_back(FedBy(plan, number, rest));
    if (rest.is_shared) return;
  }
  const bool is_paced = plan.PacesInputs(rest.is_paced);
  ++number;
  for (size_t side = 0; side < plan.inputs().size(); ++side) {
    if (own)
      rest = {.origin = plan,
              .steps = StepsInto(plan, side),
              .target = own,
              .side = side,
              .is_paced = is_paced};
    Collect(plan.inputs()[side], number, rest, is_shared, pipelines);
    number += plan.inputs()[side].size();
  }
}

}  // namespace

std::vector<PipelinePlan> CutIntoPipelines(const Plan& fragment) {
  return CutIntoPipelines(fragment, [](size_t /*number*/) { return false; });
}

std::vector<PipelinePlan> CutIntoPipelines(const Plan& fragment,
                                           absl::FunctionRef<bool(size_t)> is_shared) {
  std::vector<PipelinePlan> pipelines;
  Collect(fragment.input(), 1, {.origin = fragment, .is_paced = fragment.PacesInputs(false)},
          is_shared, pipelines);
  return pipelines;
}

std::vector<Step> EventTimeSteps(const plan::Source& source) {
  plan::Project project;
  project.Add({"time"}, source.event_time->time);
  return {MapProject(project, source.Output())};
}

std::vector<Step> TestSteps(const Expression& condition) {
  return {plan::Filter{condition}, Mapping()};
}

std::vector<Step> PairSteps(const PairLayout& layout) {
  if (layout.rest.empty()) return {};
  std::vector<Step> steps;
  steps.reserve(layout.rest.size() + 1);
  for (const Expression& condition : layout.rest) steps.emplace_back(plan::Filter{condition});
  steps.emplace_back(Mapping());
  return steps;
}

}  // namespace nes
