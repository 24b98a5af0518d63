#pragma once

#include <memory>

#include "nes-operators/timed_operator.h"
#include "nes-plan/operators/lookback.h"

namespace nes {

// Consumes batches of `input`. For each key it keeps as many values as the calls reach back.
std::unique_ptr<Operator> MakeLookback(const plan::Lookback& lookback, const Schema& input,
                                       const OperatorContext& context);

}  // namespace nes
