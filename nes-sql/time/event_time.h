#pragma once

#include "absl/status/statusor.h"

#include "nes-plan/plan.h"

namespace nes::sql {

// Makes sure that `plan` has a watermark for `time`, an expression over its output, so that
// `window` can close. That follows the time back to the sources, and tells each of them how to
// compute it, or to an earlier operator that keeps time. Fails if none can be derived.
//
// The whole window needs no watermark, but an end. That fails if a source is known to have none.
absl::StatusOr<Plan> AssignEventTime(const Plan& plan, const Expression& time,
                                     const Window& window);

}  // namespace nes::sql
