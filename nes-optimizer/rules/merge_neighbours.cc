#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "nes-optimizer/rule.h"
#include "nes-optimizer/rules/inlining.h"
#include "nes-plan/analysis/conjunction.h"

namespace nes {
namespace {

// This also prunes columns: what the outer projection does not use is gone.
std::optional<Plan> MergeProjects(const Plan& plan) {
  const auto* outer = plan.As<plan::Project>();
  const auto* inner = outer == nullptr ? nullptr : plan.input().As<plan::Project>();
  if (inner == nullptr) return std::nullopt;
  auto inlined = Inline(outer->expressions, *inner);
  if (!inlined) return std::nullopt;
  return Plan(plan::Project{outer->schema, *std::move(inlined)}, plan.input().inputs());
}

std::optional<Plan> DropIdleProject(const Plan& plan) {
  const auto* project = plan.As<plan::Project>();
  if (project == nullptr || project->schema != plan.input().schema()) return std::nullopt;
  for (size_t index = 0; index < project->expressions.size(); ++index) {
    const Expression& expression = project->expressions[index];
    if (expression.kind() != Expression::Kind::kColumn || expression.column() != index) {
      return std::nullopt;
    }
  }
  return plan.input();
}

std::optional<Plan> MergeFilters(const Plan& plan) {
  const auto* outer = plan.As<plan::Filter>();
  const auto* inner = outer == nullptr ? nullptr : plan.input().As<plan::Filter>();
  if (inner == nullptr) return std::nullopt;
  std::vector<Expression> conditions = SplitConjunction(inner->condition);
  std::ranges::move(SplitConjunction(outer->condition), std::back_inserter(conditions));
  const absl::StatusOr<Expression> both = Conjoin(std::move(conditions));
  if (!both.ok()) return std::nullopt;
  return Plan(plan::Filter{*both}, plan.input().inputs());
}

bool IsUnion(const Plan& plan) { return plan.As<plan::Union>() != nullptr; }

std::optional<Plan> MergeUnions(const Plan& plan) {
  if (!IsUnion(plan) || std::ranges::none_of(plan.inputs(), IsUnion)) return std::nullopt;
  std::vector<Plan> branches;
  for (const Plan& input : plan.inputs()) {
    if (IsUnion(input)) {
      branches.insert(branches.end(), input.inputs().begin(), input.inputs().end());
    } else {
      branches.push_back(input);
    }
  }
  return plan.WithInputs(std::move(branches));
}

const RuleRegistration kMergeProjects({.name = "merge_projects", .apply = MergeProjects});
const RuleRegistration kDropIdleProject({.name = "drop_idle_project", .apply = DropIdleProject});
const RuleRegistration kMergeFilters({.name = "merge_filters", .apply = MergeFilters});
const RuleRegistration kMergeUnions({.name = "merge_unions", .apply = MergeUnions});

}  // namespace
}  // namespace nes
