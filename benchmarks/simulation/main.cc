// The placement strategies on random applications, judged by the cost model.
#include <algorithm>
#include <map>
#include <string>

#include "absl/strings/str_format.h"
#include "benchmarks/simulation/random_graph.h"

#include "nes-optimizer/placement/strategy.h"

namespace nes {
namespace {

constexpr int kGraphs = 200;
constexpr size_t kLargestSearched = 10;

// The worker with room whose CPU is least busy.
WorkerIndex BalanceLoad(const Allocation& allocation) {
  const Router& router = allocation.router();
  const auto rank = [&](WorkerIndex worker) {
    return std::pair(allocation.FindShortage(worker, Limits::kAll).has_value(),
                     allocation.UsedOn(worker).cpu / router.node(worker).capacity.cpu);
  };
  WorkerIndex best = 0;
  for (WorkerIndex worker = 1; worker < router.size(); ++worker) {
    if (rank(worker) < rank(best)) best = worker;
  }
  return best;
}

// The least response time of any placement that begins so, or `best` if none is below that.
double SearchOptimum(const Allocation& allocation, double best) {
  const double so_far = allocation.ResponseTime();
  if (so_far >= best) return best;
  if (allocation.next() == allocation.graph().size()) return so_far;
  const std::optional<WorkerIndex> pin = allocation.graph()[allocation.next()].pin;
  for (WorkerIndex worker = 0; worker < allocation.router().size(); ++worker) {
    if (worker != pin.value_or(worker) || allocation.FindShortage(worker, Limits::kAll)) continue;
    Allocation further = allocation;
    further.Place(worker);
    best = SearchOptimum(further, best);
  }
  return best;
}

// By strategy, the mean over the graph's paths.
std::map<std::string, double> Judge(const OperatorGraph& graph, const Router& router) {
  const Allocation empty(graph, router);
  const auto time_under = [&](WorkerIndex (*choose)(const Allocation&)) {
    Allocation allocation = empty;
    allocation.Complete(choose);
    return allocation.ResponseTime();
  };
  std::map<std::string, double> times = {{"balanced", time_under(BalanceLoad)}};
  for (const char* name : {"cloud", "rtr", "rtr-rp"})
    times[name] = time_under(Registry<PlacementStrategy>::Find(name)->choose);
  if (graph.size() <= kLargestSearched) times["optimum"] = SearchOptimum(empty, times["rtr"]);
  double paths = 0;
  for (size_t step = 0; step < graph.size(); ++step) {
    if (graph[step].inputs.empty()) paths += empty.facts(step).paths_out;
  }
  for (auto& [name, time] : times) time /= paths;
  return times;
}

void Compare(size_t operators) {
  const Topology topology = MakeSites();
  const Router router(topology);
  std::mt19937 random(operators);
  std::map<std::string, double> sums;
  std::map<std::string, int> overloads;
  int counted = 0;
  for (int round = 0; round < kGraphs; ++round) {
    const std::map<std::string, double> times =
        Judge(MakeRandomGraph(operators, router, random), router);
    const bool counts =
        std::ranges::none_of(times, [](const auto& entry) { return entry.second == HUGE_VAL; });
    counted += counts ? 1 : 0;
    for (const auto& [name, time] : times) {
      sums[name] += counts ? time : 0;
      overloads[name] += time == HUGE_VAL ? 1 : 0;
    }
  }
  absl::PrintF("%d operators. Means are over the %d of %d graphs that no strategy overloads.\n",
               operators, counted, kGraphs);
  absl::PrintF("%-10s %10s %12s %14s %10s\n", "strategy", "ms", "below cloud", "below balanced",
               "overloads");
  for (const auto& [name, sum] : sums) {
    absl::PrintF("%-10s %10.1f %11.1f%% %13.1f%% %10d\n", name, 1e3 * sum / counted,
                 100 * (1 - (sum / sums.at("cloud"))), 100 * (1 - (sum / sums.at("balanced"))),
                 overloads[name]);
  }
}

}  // namespace
}  // namespace nes

int main() {
  nes::Compare(10);
  nes::Compare(25);
}
