#pragma once

#include <memory>

#include "nes-operators/group_layout.h"
#include "nes-operators/timed_operator.h"

namespace nes {

// The operator for `aggregate`. It consumes the aggregate's states, each followed by its cues, and
// emits states if it is the partial half, or else the closed schema.
std::unique_ptr<Operator> MakeAggregate(const Aggregate& aggregate,
                                        std::unique_ptr<const Combiner> combiner,
                                        const OperatorContext& context);

}  // namespace nes
