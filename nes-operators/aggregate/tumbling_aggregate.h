#pragma once

#include <memory>

#include "nes-operators/aggregate/sliced_aggregate.h"

namespace nes {

// Emits each slice as it is sealed, in time order, many at once in parallel. That makes it the
// aggregate for windows that do not overlap, for which it emits the closed schema, and the partial
// half for any fixed windows, for which it emits states.
std::unique_ptr<SlicedAggregate> MakeTumblingAggregate(const Aggregate& aggregate,
                                                       std::unique_ptr<const Combiner> combiner,
                                                       const OperatorContext& context);

}  // namespace nes
