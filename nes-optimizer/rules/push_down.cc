// Filters and projections move towards the sources, where placement can run them before a link.
#include <utility>
#include <vector>

#include "nes-optimizer/rule.h"
#include "nes-optimizer/rules/inlining.h"

namespace nes {
namespace {

std::optional<Plan> PushThroughUnion(const Plan& plan) {
  if (plan.As<plan::Filter>() == nullptr && plan.As<plan::Project>() == nullptr)
    return std::nullopt;
  if (plan.input().As<plan::Union>() == nullptr) return std::nullopt;
  std::vector<Plan> branches = plan.input().inputs();
  for (Plan& branch : branches) branch = plan.WithInputs({branch});
  return Plan(plan::Union{}, std::move(branches));
}

std::optional<Plan> PushFilterThroughProject(const Plan& plan) {
  const auto* filter = plan.As<plan::Filter>();
  const auto* project = filter == nullptr ? nullptr : plan.input().As<plan::Project>();
  if (project == nullptr) return std::nullopt;
  const auto inlined = Inline({filter->condition}, *project);
  if (!inlined) return std::nullopt;
  return plan.input().WithInputs({Plan(plan::Filter{inlined->front()}, plan.input().inputs())});
}

const RuleRegistration kThroughUnion({.name = "push_through_union", .apply = PushThroughUnion});

const RuleRegistration kThroughProject({
    .name = "push_filter_through_project",
    .apply = PushFilterThroughProject,
});

}  // namespace
}  // namespace nes
