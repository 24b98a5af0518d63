// A rule: WHERE SWAP_BYTES(x) = 1 becomes WHERE x = SWAP_BYTES(1), which is computed only once.
#include "nes-plugin/plugin.h"

namespace nes {
namespace {

bool Calls(const Expression& expression, absl::string_view function) {
  return expression.kind() == Expression::Kind::kCall && expression.function().name == function;
}

std::optional<Plan> SwapTheConstant(const Plan& plan) {
  const auto* filter = plan.As<plan::Filter>();
  if (filter == nullptr || !Calls(filter->condition, "=")) return std::nullopt;
  const Expression& left = filter->condition.arguments()[0];
  const Expression& right = filter->condition.arguments()[1];
  if (!Calls(left, "SWAP_BYTES") || right.kind() != Expression::Kind::kLiteral) return std::nullopt;

  const absl::StatusOr<Expression> swapped = Expression::Call("SWAP_BYTES", {right});
  if (!swapped.ok()) return std::nullopt;
  return Plan(plan::Filter{Expression::Call("=", {left.arguments()[0], *swapped}).value()},
              plan.inputs());
}

const RuleRegistration kSwapTheConstant({.name = "swap_the_constant", .apply = SwapTheConstant});

}  // namespace
}  // namespace nes
