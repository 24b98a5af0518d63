#pragma once

#include <memory>

#include "nes-operators/timed_operator.h"
#include "nes-plan/operators/signals/resample.h"

namespace nes {

// Keeps each key's last row, and makes those up to the next when that comes.
std::unique_ptr<Operator> MakeResample(const plan::Resample& resample, const Schema& input,
                                       const OperatorContext& context);

}  // namespace nes
