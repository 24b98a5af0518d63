#pragma once

#include <functional>
#include <memory>

#include "absl/status/statusor.h"

#include "nes-operators/timed_operator.h"
#include "nes-plan/operators/aggregate.h"

namespace nes {

using MakeOperator = std::function<absl::StatusOr<std::unique_ptr<Operator>>()>;

// What `make` gives, but it also reports on its open windows. For that it closes them all in a
// copy, and passes on the groups that have changed, so the final rows stay as they would have been.
// REQUIRES: `make` gives an operator for `aggregate`, which has an early interval and closes
// windows.
absl::StatusOr<std::unique_ptr<Operator>> AddEarlyReports(const Aggregate& aggregate,
                                                          MakeOperator make,
                                                          const OperatorContext& context);

}  // namespace nes
