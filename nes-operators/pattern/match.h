#pragma once

#include <memory>

#include "nes-operators/pattern/conditions.h"
#include "nes-operators/timed_operator.h"
#include "nes-plan/operators/signals/match.h"

namespace nes {

// Offers each row to its key's open attempts, and begins another with it. A key without any takes
// no memory. It fails once a key has too many.
std::unique_ptr<Operator> MakeMatch(const plan::Match& match, const Schema& input,
                                    CompiledConditions conditions, const OperatorContext& context);

}  // namespace nes
