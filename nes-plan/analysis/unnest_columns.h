#pragma once

#include <optional>

#include "nes-plan/plan.h"

namespace nes {

// The same computation over the input of `unnest` as `expression` is over its output. Nothing if it
// reads the element or the ordinal.
std::optional<Expression> MoveBeforeUnnest(const Expression& expression, const Plan& unnest);

}  // namespace nes
