#include "nes-compiler/pipeline_plan.h"

#include <utility>

namespace nes {
namespace {

// Adds the pipelines that produce the rows of `plan`, take them through `steps`, and pass them to
// `target`.
void Collect(const Plan& plan, std::vector<Step> steps, std::optional<size_t> target,
             std::vector<PipelinePlan>& pipelines) {
  if (plan.inputs().empty()) {
    pipelines.push_back({plan, plan.schema(), std::move(steps), target});
    return;
  }
  const Schema& input = plan.input().schema();
  if (const auto* filter = plan.As<plan::Filter>()) {
    steps.insert(steps.begin(), *filter);
  } else if (const auto* project = plan.As<plan::Project>()) {
    steps.insert(steps.begin(), MapProject(*project, input));
  } else if (const auto* aggregate = plan.As<Aggregate>()) {
    if (!aggregate->writes_states) steps.insert(steps.begin(), MapLower(*aggregate));
    pipelines.push_back({plan, aggregate->StateSchema(), std::exchange(steps, {}), target});
    target = pipelines.size() - 1;
    if (!aggregate->reads_states) steps.emplace_back(MapLift(*aggregate, input));
  }
  for (const Plan& branch : plan.inputs()) Collect(branch, steps, target, pipelines);
}

}  // namespace

std::vector<PipelinePlan> CutIntoPipelines(const Plan& fragment) {
  std::vector<PipelinePlan> pipelines;
  Collect(fragment.input(), {}, std::nullopt, pipelines);
  return pipelines;
}

std::vector<Step> EventTimeSteps(const plan::EventTime& event_time, const Schema& source) {
  plan::Project project;
  project.Add({"time"}, event_time.time);
  return {MapProject(project, source)};
}

}  // namespace nes
