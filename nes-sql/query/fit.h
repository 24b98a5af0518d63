#pragma once

#include "absl/status/statusor.h"

#include "nes-plan/expression.h"

namespace nes::sql {

// `value` for a sink's column or an operator's parameter, which takes any value that fits, and
// fails the query on one that does not.
absl::StatusOr<Expression> FitInto(const Column& column, Expression value);

}  // namespace nes::sql
