#pragma once

#include <memory>

#include "nes-operators/timed_operator.h"
#include "nes-plan/plan.h"

namespace nes {

// Goes through both inputs in time order, and keeps the latest right row of each key. One that
// comes late, as from a source that was idle, still serves the left rows that follow.
// REQUIRES: the operator of `plan` is an AsOfJoin.
std::unique_ptr<Operator> MakeAsOfJoin(const Plan& plan, const OperatorContext& context);

}  // namespace nes
