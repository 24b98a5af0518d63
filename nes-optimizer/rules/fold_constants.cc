#include "nes-plan/analysis/fold_constants.h"

#include <utility>

#include "nes-optimizer/rule.h"

namespace nes {
namespace {

std::optional<Plan> FoldFilter(const Plan& plan, const plan::Filter& filter) {
  const Expression condition = FoldConstants(filter.condition);
  if (condition == Expression::Literal(Constant::Boolean(true))) return plan.input();
  if (condition == filter.condition) return std::nullopt;
  return Plan(plan::Filter{condition}, plan.inputs());
}

std::optional<Plan> FoldProject(const Plan& plan, const plan::Project& project) {
  plan::Project folded = project;
  for (Expression& expression : folded.expressions) expression = FoldConstants(expression);
  if (folded.expressions == project.expressions) return std::nullopt;
  return Plan(std::move(folded), plan.inputs());
}

std::optional<Plan> FoldJoin(const Plan& plan, plan::Join join) {
  const Expression condition = FoldConstants(join.condition);
  if (std::exchange(join.condition, condition) == condition) return std::nullopt;
  return Plan(std::move(join), plan.inputs());
}

std::optional<Plan> Fold(const Plan& plan) {
  if (const auto* join = plan.As<plan::Join>()) return FoldJoin(plan, *join);
  if (const auto* filter = plan.As<plan::Filter>()) return FoldFilter(plan, *filter);
  if (const auto* project = plan.As<plan::Project>()) return FoldProject(plan, *project);
  return std::nullopt;
}

const RuleRegistration kFoldConstants({.name = "fold_constants", .apply = Fold});

}  // namespace
}  // namespace nes
