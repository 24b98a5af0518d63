#pragma once

#include <memory>

#include "nes-operators/group_layout.h"
#include "nes-plan/aggregate.h"
#include "nes-runtime/dataflow/operator.h"

namespace nes {

// Combines partial states per window and key, and emits each window once the watermark has passed
// it, in time order.
//
// It consumes and emits batches of the aggregate's state schema; on input, the first column may be
// any time within the window. Lifting rows and lowering results are steps of the pipelines around
// it, so one operator is the whole aggregate, its partial half and its final half. Each thread
// fills tables of its own, which are merged when their window closes.
std::unique_ptr<Operator> MakeWindowAggregate(const Aggregate& aggregate,
                                              std::unique_ptr<const Combiner> combiner,
                                              size_t thread_count);

}  // namespace nes
