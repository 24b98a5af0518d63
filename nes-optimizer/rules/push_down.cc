// Filters and projections move towards the sources, where placement can run them before a link.
#include <utility>
#include <vector>

#include "nes-optimizer/rule.h"
#include "nes-optimizer/rules/inlining.h"
#include "nes-plan/analysis/conjunction.h"
#include "nes-plan/analysis/expansion.h"
#include "nes-plan/analysis/fold_constants.h"

namespace nes {
namespace {

std::optional<Plan> PushThroughUnion(const Plan& plan) {
  const bool is_stateless = plan.As<plan::Filter>() != nullptr ||
                            plan.As<plan::Project>() != nullptr || IsExpansion(plan);
  if (!is_stateless || plan.input().As<plan::Union>() == nullptr) return std::nullopt;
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

// A condition that could fail stays: further down it would also see the rows of which nothing
// comes.
std::optional<Plan> PushFilterThroughExpansion(const Plan& plan) {
  const auto* filter = plan.As<plan::Filter>();
  if (filter == nullptr || !IsExpansion(plan.input())) return std::nullopt;
  const Plan& expansion = plan.input();
  Plan rows = expansion.input();
  std::vector<Expression> conditions = SplitConjunction(filter->condition);
  const size_t moved = std::erase_if(conditions, [&](const Expression& condition) {
    const std::optional<Expression> earlier = MoveBeforeExpansion(condition, expansion);
    if (!earlier || MayFail(condition)) return false;
    rows = Plan(plan::Filter{*earlier}, {rows});
    return true;
  });
  const absl::StatusOr<Expression> rest = Conjoin(conditions);
  if (moved == 0 || !rest.ok()) return std::nullopt;
  const Plan expanded = expansion.WithInputs({rows});
  return conditions.empty() ? expanded : Plan(plan::Filter{*rest}, {expanded});
}

const RuleRegistration kThroughExpansion({
    .name = "push_filter_through_expansion",
    .apply = PushFilterThroughExpansion,
});

const RuleRegistration kThroughUnion({.name = "push_through_union", .apply = PushThroughUnion});

const RuleRegistration kThroughProject({
    .name = "push_filter_through_project",
    .apply = PushFilterThroughProject,
});

}  // namespace
}  // namespace nes
