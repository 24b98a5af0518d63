#include <vector>

#include "nes-optimizer/placement/on_the_way.h"
#include "nes-optimizer/placement/strategy.h"

namespace nes {
namespace {

WorkerIndex Choose(const Allocation& allocation) {
  const Router& router = allocation.router();
  const std::vector<WorkerIndex> way = WayToSink(allocation);
  if (router.node(way.front()).is_cloud() &&
      !allocation.FindShortage(way.front(), Limits::kSlots)) {
    return way.front();
  }
  const std::vector<WorkerIndex>& clouds = router.CloudsNear(way.back());
  return clouds.empty() ? way.back() : FirstWithRoom(allocation, clouds, Limits::kSlots);
}

const PlacementRegistration kCloud({
    .name = "cloud",
    .summary = "Everything runs in the cloud, or without one on the sink's worker. The others "
               "forward every column of every row.",
    .choose = Choose,
    .ships_all_columns = true,
});

}  // namespace
}  // namespace nes
