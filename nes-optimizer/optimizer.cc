#include "nes-optimizer/optimizer.h"

#include <utility>

#include "nes-optimizer/fragments.h"
#include "nes-optimizer/rule.h"

namespace nes {
namespace {

absl::StatusOr<Plan> PlaceSources(const Plan& plan, const std::string& default_worker,
                                  const Routes& routes) {
  if (plan.inputs().empty()) {
    const std::string& worker = plan.worker().empty() ? default_worker : plan.worker();
    if (routes.StartAt(worker)) return plan.On(worker);
    return InvalidInput(
        "Rows cannot get from the source on `%s` to the sink on `%s`. Link the workers with "
        "`downstream`, or give the source or the sink another `host`.",
        worker, routes.destination());
  }
  std::vector<Plan> inputs = plan.inputs();
  for (Plan& input : inputs) {
    NES_ASSIGN_OR_RETURN(input, PlaceSources(input, default_worker, routes));
  }
  return plan.WithInputs(std::move(inputs));
}

}  // namespace

absl::StatusOr<std::vector<Plan>> Optimize(const Plan& query, const Topology& topology,
                                           const PlacementStrategy& strategy) {
  NES_ASSIGN_OR_RETURN(const std::string default_worker, DefaultWorker(topology));
  const Routes routes(topology, query.worker().empty() ? default_worker : query.worker());
  NES_ASSIGN_OR_RETURN(const Plan rows,
                       PlaceSources(ApplyRules(query.input()), default_worker, routes));
  const Plan placed(query.operation(), {strategy.place(rows, routes)}, routes.destination());
  return CutIntoFragments(placed, routes);
}

}  // namespace nes
