#pragma once

#include "absl/status/statusor.h"

#include "nes-plan/plan.h"

namespace nes::sql {

// Follows a window's `time`, an expression over the output of `plan`, back to the sources, and
// tells each of them how to compute it. Fails if no watermark can be derived for it.
absl::StatusOr<Plan> AssignEventTime(const Plan& plan, const Expression& time,
                                     const Window& window);

}  // namespace nes::sql
