#include "nes-optimizer/optimizer.h"

#include <utility>

#include "nes-optimizer/cost/plan_graph.h"
#include "nes-optimizer/distribution/assemble.h"
#include "nes-optimizer/distribution/distribute.h"
#include "nes-optimizer/distribution/fragments.h"
#include "nes-optimizer/rule.h"

namespace nes {
namespace {

absl::StatusOr<Plan> PlaceSources(const Plan& plan, const std::string& default_worker,
                                  const Router& router, WorkerIndex sink) {
  if (plan.inputs().empty()) {
    const std::string& worker = plan.worker().empty() ? default_worker : plan.worker();
    if (router.To(sink).StartAt(router.IndexOf(worker))) return plan.On(worker);
    return InvalidInput(
        "Rows cannot get from the source on `%s` to the sink on `%s`. Link the workers with "
        "`downstream`, or give the source or the sink another `host`.",
        worker, router.NameOf(sink));
  }
  std::vector<Plan> inputs = plan.inputs();
  for (Plan& input : inputs) {
    NES_ASSIGN_OR_RETURN(input, PlaceSources(input, default_worker, router, sink));
  }
  return plan.WithInputs(std::move(inputs));
}

PlanGraph ToGraph(const Plan& plan, const Router& router, const PlacementRequest& request) {
  return {plan, router, request.recall, request.strategy.ships_all_columns};
}

// Limits are checked only now, since assembling may have done away with some operators.
absl::StatusOr<Forecast> Check(const Plan& placed, const Router& router,
                               const PlacementRequest& request) {
  const PlanGraph pieces = ToGraph(placed, router, request);
  Allocation allocation(pieces.graph, router);
  Forecast forecast;
  for (size_t step = 0; step < pieces.graph.size(); ++step) {
    const std::string& name = pieces.plans[step].worker();
    const WorkerIndex worker = router.IndexOf(name);
    if (const auto shortage = allocation.FindShortage(worker, request.strategy.limits)) {
      return absl::ResourceExhaustedError(absl::StrFormat(
          "The placement `%s` finds no room for \"%s\": %s. Raise that, stop a query, or choose "
          "another placement.",
          request.strategy.name, pieces.graph[step].name, *shortage));
    }
    allocation.Place(worker);
    if (pieces.graph[step].takes_slot) ++forecast.slots[name];
  }
  forecast.latency = allocation.ResponseTime() / allocation.facts(pieces.graph.size() - 1).paths_in;
  for (const auto& [ends, load] : allocation.links()) {
    forecast.links.push_back({router.NameOf(ends.first), router.NameOf(ends.second), load.flow});
  }
  return forecast;
}

}  // namespace

absl::StatusOr<PlacedQuery> Optimize(const Plan& query, const PlacementRequest& request) {
  NES_ASSIGN_OR_RETURN(const std::string default_worker, DefaultWorker(request.topology));
  const Router router(request.topology);
  const WorkerIndex sink = router.IndexOf(query.worker().empty() ? default_worker : query.worker());
  NES_ASSIGN_OR_RETURN(Plan rows,
                       PlaceSources(ApplyRules(query.input()), default_worker, router, sink));
  NES_ASSIGN_OR_RETURN(rows, Distribute(rows, {.router = router,
                                               .sink = sink,
                                               .splits_by_tags = request.strategy.splits_by_tags,
                                               .parallelism = request.parallelism}));
  const PlanGraph pieces =
      ToGraph(Plan(query.operation(), {rows}, router.NameOf(sink)), router, request);
  Allocation allocation(pieces.graph, router);
  allocation.Complete(request.strategy.choose);
  const Plan placed = Assemble(pieces, allocation, request.strategy.ships_all_columns);
  NES_ASSIGN_OR_RETURN(Forecast forecast, Check(placed, router, request));
  return PlacedQuery{CutIntoFragments(placed, router), std::move(forecast)};
}

}  // namespace nes
