#pragma once

#include <memory>

#include "nes-operators/aggregate/sliced_aggregate.h"

namespace nes {

// The aggregate for windows that overlap. It emits the closed schema, in time order. Each window's
// result builds on the one before, so one task at a time closes them. Their halves are then put
// together and emitted in parallel.
std::unique_ptr<SlicedAggregate> MakeSlidingAggregate(const Aggregate& aggregate,
                                                      std::unique_ptr<const Combiner> combiner,
                                                      const OperatorContext& context);

}  // namespace nes
