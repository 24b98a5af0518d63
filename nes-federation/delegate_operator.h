#pragma once

#include <memory>

#include "absl/status/statusor.h"

#include "nes-operators/timed_operator.h"
#include "nes-plan/plan.h"
#include "nes-runtime/connector_context.h"

namespace nes {

// Feeds a RemoteJob, has it close windows as time passes, and holds its own watermark back until
// their results are there. It has no state that could be saved. REQUIRES: `plan` is a Delegate.
absl::StatusOr<std::unique_ptr<Operator>> OpenDelegate(const Plan& plan,
                                                       const OperatorContext& operators,
                                                       const ConnectorContext& connectors);

}  // namespace nes
