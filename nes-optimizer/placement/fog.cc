#include "nes-optimizer/placement/on_the_way.h"
#include "nes-optimizer/placement/strategy.h"

namespace nes {
namespace {

const PlacementRegistration kFog({
    .name = "fog",
    .summary = "Each operator runs as near its sources as it can. One that is keyed by a tag runs "
               "wholly on each worker, if no two workers have the same value.",
    .choose =
        [](const Allocation& allocation) {
          return FirstWithRoom(allocation, WayToSink(allocation), Limits::kSlots);
        },
    .splits_by_tags = true,
});

}  // namespace
}  // namespace nes
