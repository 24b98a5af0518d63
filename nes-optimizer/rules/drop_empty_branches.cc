// A source whose tags cannot pass the filter is not deployed.
#include <algorithm>
#include <utility>
#include <vector>

#include "nes-optimizer/rule.h"
#include "nes-plan/analysis/conjunction.h"
#include "nes-plan/analysis/expansion.h"

namespace nes {
namespace {

bool IsNeverTrue(const Expression& condition) {
  return condition.kind() == Expression::Kind::kLiteral &&
         condition != Expression::Literal(Constant::Boolean(true));
}

bool IsEmpty(const Plan& plan) {
  const auto* filter = plan.As<plan::Filter>();
  if (filter != nullptr && std::ranges::any_of(SplitConjunction(filter->condition), IsNeverTrue))
    return true;
  const bool makes_no_rows = filter != nullptr || plan.As<plan::Project>() != nullptr ||
                             IsExpansion(plan) || plan.As<plan::Union>() != nullptr;
  return makes_no_rows && std::ranges::all_of(plan.inputs(), IsEmpty);
}

// A plan needs some source, so if all are empty the first stays.
std::optional<Plan> DropEmptyBranches(const Plan& plan) {
  if (plan.As<plan::Union>() == nullptr) return std::nullopt;
  std::vector<Plan> branches = plan.inputs();
  if (std::erase_if(branches, IsEmpty) == 0) return std::nullopt;
  if (branches.size() > 1) return plan.WithInputs(std::move(branches));
  return branches.empty() ? plan.input() : branches.front();
}

const RuleRegistration kDropEmptyBranches({.name = "drop_empty_branches",
                                           .apply = DropEmptyBranches});

}  // namespace
}  // namespace nes
