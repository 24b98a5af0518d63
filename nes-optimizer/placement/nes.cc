#include <algorithm>
#include <vector>

#include "nes-optimizer/placement/on_the_way.h"
#include "nes-optimizer/placement/strategy.h"

namespace nes {
namespace {

// Whether the light operators from `step` on get to a point where the data is no larger.
bool Shrinks(const Allocation& allocation, size_t step) {
  constexpr double kRounding = 1e-9;
  for (double share = 1; allocation.graph()[step].role == GraphOperator::Role::kLight;) {
    const Allocation::Facts& facts = allocation.facts(step);
    if (facts.consumers.empty()) break;
    if (facts.output.bytes == 0) return true;
    share *= facts.output.bytes / facts.input.bytes;
    if (share <= 1 + kRounding) return true;
    step = facts.consumers.front();
  }
  return false;
}

WorkerIndex Choose(const Allocation& allocation) {
  std::vector<WorkerIndex> way = WayToSink(allocation);
  if (!Shrinks(allocation, allocation.next())) {
    const auto is_cloud = [&](WorkerIndex worker) {
      return allocation.router().node(worker).is_cloud();
    };
    way.erase(way.begin(), std::find_if(way.begin(), way.end() - 1, is_cloud));
  }
  return FirstWithRoom(allocation, way, Limits::kAll);
}

const PlacementRegistration kNes({
    .name = "nes",
    .summary =
        "Filters, projections and partial aggregates run near the sources, where they shrink "
        "the data and there is room. The rest runs in the cloud if the rows pass it, or else "
        "on the sink's worker.",
    .choose = Choose,
});

}  // namespace
}  // namespace nes
