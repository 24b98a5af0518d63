#pragma once

#include <memory>

#include "nes-plan/operators/order.h"
#include "nes-runtime/dataflow/operator.h"

namespace nes {

// Consumes and emits batches of `schema`. It counts rows in the order in which their tasks retire,
// which is each input's own order. Once it has enough it is satisfied, and ends.
std::unique_ptr<Operator> MakeLimit(plan::Limit limit, const Schema& schema);

}  // namespace nes
