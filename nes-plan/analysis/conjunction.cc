#include "nes-plan/analysis/conjunction.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace nes {

std::vector<Expression> SplitConjunction(const Expression& condition) {
  if (condition == Expression::Literal(Constant::Boolean(true))) return {};
  if (condition.kind() != Expression::Kind::kCall || condition.function().name != "AND") {
    return {condition};
  }
  std::vector<Expression> parts;
  for (const Expression& argument : condition.arguments()) {
    std::ranges::move(SplitConjunction(argument), std::back_inserter(parts));
  }
  return parts;
}

absl::StatusOr<Expression> Conjoin(std::vector<Expression> conditions) {
  if (conditions.empty()) return Expression::Literal(Constant::Boolean(true));
  if (conditions.size() == 1) return conditions[0];
  return Expression::Call("AND", std::move(conditions));
}

}  // namespace nes
