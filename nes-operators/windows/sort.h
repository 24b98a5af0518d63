#pragma once

#include <memory>

#include "nes-operators/timed_operator.h"
#include "nes-plan/operators/order.h"

namespace nes {

// Consumes and emits batches of `schema`. With a limit, it keeps little more than that many rows.
std::unique_ptr<Operator> MakeSort(const plan::Sort& sort, const Schema& schema,
                                   const OperatorContext& context);

}  // namespace nes
