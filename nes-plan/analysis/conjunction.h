// A condition as a list of conditions that must all hold.
#pragma once

#include <vector>

#include "absl/status/statusor.h"

#include "nes-plan/expression.h"

namespace nes {

// In the order in which they are evaluated. None for TRUE.
std::vector<Expression> SplitConjunction(const Expression& condition);

// Fails if the result would be too large.
absl::StatusOr<Expression> Conjoin(std::vector<Expression> conditions);

}  // namespace nes
