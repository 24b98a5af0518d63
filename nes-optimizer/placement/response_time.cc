// The strategies that follow the cost model: Response Time Rate, and the same with Region Patterns.
#include <algorithm>
#include <optional>
#include <vector>

#include "nes-optimizer/placement/on_the_way.h"
#include "nes-optimizer/placement/strategy.h"

namespace nes {
namespace {

// In a larger cluster, only the workers on the way and the nearest clouds are considered.
constexpr size_t kSmallCluster = 64;
constexpr size_t kNearClouds = 4;

// The way comes first, so that it wins a tie.
std::vector<WorkerIndex> ListCandidates(const Allocation& allocation) {
  const Router& router = allocation.router();
  std::vector<WorkerIndex> candidates;
  const auto add = [&](WorkerIndex worker) {
    if (std::ranges::count(candidates, worker) == 0) candidates.push_back(worker);
  };
  const std::vector<WorkerIndex>& sinks = allocation.facts(allocation.next()).sinks;
  for (const WorkerIndex sink : sinks) {
    std::ranges::for_each(router.To(sink).Way(allocation.MeetingPoint(sink)), add);
  }
  const std::vector<WorkerIndex>& clouds = router.CloudsNear(sinks.front());
  std::for_each_n(clouds.begin(), std::min(clouds.size(), kNearClouds), add);
  for (WorkerIndex worker = 0; router.size() <= kSmallCluster && worker < router.size(); ++worker) {
    if (router.To(sinks.front()).StartAt(worker)) add(worker);
  }
  return candidates;
}

// The rows have to go on to the sinks, though perhaps only once later operators have shrunk them.
double TimeOnwards(const Allocation& allocation, WorkerIndex worker) {
  const Allocation::Facts& own = allocation.facts(allocation.next());
  Flow least = own.output;
  for (const Allocation::Facts* later = &own; later->consumers.size() == 1;) {
    later = &allocation.facts(later->consumers.front());
    if (!later->consumers.empty() && later->output.bytes < least.bytes) least = later->output;
  }
  double time = 0;
  for (const WorkerIndex sink : own.sinks) time += allocation.TransferTime(worker, sink, least);
  return own.paths_in * time / static_cast<double>(own.sinks.size());
}

WorkerIndex ChooseFastest(const Allocation& allocation) {
  constexpr double kWorthMoving = 1e-4;  // Seconds. For less, staying near the sources ships less.
  std::optional<WorkerIndex> best;
  double best_time = HUGE_VAL;
  for (const WorkerIndex worker : ListCandidates(allocation)) {
    if (allocation.FindShortage(worker, Limits::kAll)) continue;
    const double time = allocation.TimeThrough(worker) + TimeOnwards(allocation, worker);
    if (best && time >= best_time - kWorthMoving) continue;
    best = worker;
    best_time = time;
  }
  return best.value_or(WayToSink(allocation).back());
}

// A region runs from one fork or join to the next, so all its operators lead to the same sinks, and
// asking each of them is asking the region.
WorkerIndex ChooseByRegion(const Allocation& allocation) {
  const std::vector<WorkerIndex>& sinks = allocation.facts(allocation.next()).sinks;
  const bool leads_only_to_cloud = std::ranges::all_of(
      sinks, [&](WorkerIndex sink) { return allocation.router().node(sink).is_cloud(); });
  if (leads_only_to_cloud && !allocation.FindShortage(sinks.front(), Limits::kAll))
    return sinks.front();
  return ChooseFastest(allocation);
}

const PlacementRegistration kResponseTimeRate({
    .name = "rtr",
    .summary = "Each operator in turn goes to the worker with the least estimated response time, "
               "within the limits of CPU, memory and bandwidth.",
    .choose = ChooseFastest,
    .limits = Limits::kAll,
});

const PlacementRegistration kRegionPatterns({
    .name = "rtr-rp",
    .summary =
        "What leads only to sinks in the cloud runs there if it fits, and `rtr` places the rest.",
    .choose = ChooseByRegion,
    .limits = Limits::kAll,
});

}  // namespace
}  // namespace nes
