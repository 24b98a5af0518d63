#include "nes-optimizer/placement/on_the_way.h"

#include <algorithm>

namespace nes {

std::vector<WorkerIndex> WayToSink(const Allocation& allocation) {
  const WorkerIndex sink = allocation.facts(allocation.next()).sinks.front();
  return allocation.router().To(sink).Way(allocation.MeetingPoint(sink));
}

WorkerIndex FirstWithRoom(const Allocation& allocation, const std::vector<WorkerIndex>& workers,
                          Limits limits) {
  return *std::find_if(workers.begin(), workers.end() - 1, [&](WorkerIndex worker) {
    return !allocation.FindShortage(worker, limits);
  });
}

}  // namespace nes
