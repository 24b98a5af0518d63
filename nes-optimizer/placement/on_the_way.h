// Workers that the next operator's rows pass anyway, on their way to its first sink.
#pragma once

#include <vector>

#include "nes-optimizer/cost/allocation.h"

namespace nes {

// From where its inputs meet.
std::vector<WorkerIndex> WayToSink(const Allocation& allocation);

// The first of `workers` that has room for it, or else the last.
WorkerIndex FirstWithRoom(const Allocation& allocation, const std::vector<WorkerIndex>& workers,
                          Limits limits);

}  // namespace nes
