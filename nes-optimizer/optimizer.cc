#include "nes-optimizer/optimizer.h"

#include <utility>

#include "nes-common/program/onnx_runtime.h"
#include "nes-optimizer/cost/plan_graph.h"
#include "nes-optimizer/distribution/assemble.h"
#include "nes-optimizer/distribution/distribute.h"
#include "nes-optimizer/distribution/fragments.h"
#include "nes-optimizer/rule.h"

namespace nes {
namespace {

// A lookup runs where its table is read.
Plan HostSources(const Plan& plan, const std::string& default_worker) {
  if (plan.inputs().empty()) return plan.worker().empty() ? plan.On(default_worker) : plan;
  std::vector<Plan> inputs = plan.inputs();
  for (Plan& input : inputs) input = HostSources(input, default_worker);
  Plan hosted = plan.WithInputs(std::move(inputs));
  const auto* lookup = plan.As<plan::Lookup>();
  if (lookup == nullptr) return hosted;
  const std::string host = lookup->table.source.connector.host();
  return hosted.On(host.empty() ? default_worker : host);
}

// A source or sink may have been defined on a worker that has left since.
absl::Status CheckHost(const std::string& worker, const Topology& topology) {
  if (topology.contains(worker)) return absl::OkStatus();
  return absl::UnavailableError(
      absl::StrFormat("This query needs worker `%s`, which is no longer connected, has been "
                      "drained, or is no part of the cluster that the script declares after it. "
                      "Bring it back, or drop the sources and sinks on it.",
                      worker));
}

absl::Status CheckSources(const Plan& plan, const Topology& topology, const Router& router,
                          WorkerIndex sink) {
  for (const Plan& input : plan.inputs())
    NES_RETURN_IF_ERROR(CheckSources(input, topology, router, sink));
  if (!plan.inputs().empty() && !plan.is_hosted()) return absl::OkStatus();
  NES_RETURN_IF_ERROR(CheckHost(plan.worker(), topology));
  if (router.To(sink).StartAt(router.IndexOf(plan.worker()))) return absl::OkStatus();
  return InvalidInput(
      "Rows cannot get from the source on `%s` to the sink on `%s`. Link the workers with "
      "`downstream`, or give the source or the sink another `host`.",
      plan.worker(), router.NameOf(sink));
}

// What is to be placed below the sink, with its labels.
Plan Refine(const Plan& rows, const Lineage& lineage, const std::string& sink) {
  const Plan refined =
      HostSources(LabelStates(ApplyRules(LabelSources(rows))), lineage.default_worker);
  return lineage.spent.empty() ? refined : DropSpentSources(refined, lineage.spent, sink);
}

PlanGraph ToGraph(const Plan& plan, const Router& router, const PlacementRequest& request) {
  return {plan, router, request.recall, request.strategy.ships_all_columns};
}

absl::Status RefuseForLackOf(const std::string& plugin, const std::string& step,
                             const std::string& worker) {
  if (plugin == kOnnxRuntime) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "\"%s\" needs ONNX Runtime, which neither `%s` nor another worker on the rows' way has. "
        "docs/models.md tells how to install it.",
        step, worker));
  }
  return absl::FailedPreconditionError(absl::StrFormat(
      "\"%s\" needs the plugin `%s`, which worker `%s` lacks. Start that with --plugin.", step,
      plugin, worker));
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
    if (const std::optional<std::string> plugin = allocation.FindMissingPlugin(worker))
      return RefuseForLackOf(*plugin, pieces.graph[step].name, name);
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
  Lineage lineage =
      request.lineage != nullptr ? *request.lineage : Lineage{.has_grown = request.has_grown};
  if (lineage.default_worker.empty()) {
    NES_ASSIGN_OR_RETURN(lineage.default_worker, DefaultWorker(request.topology));
  }
  const std::string& last = query.worker().empty() ? lineage.default_worker : query.worker();
  NES_RETURN_IF_ERROR(CheckHost(last, request.topology));
  const Router router(request.topology);
  const WorkerIndex sink = router.IndexOf(last);
  Plan rows = Refine(query.input(), lineage, last);
  if (request.delegate) rows = request.delegate(rows, lineage.default_worker);
  NES_RETURN_IF_ERROR(CheckSources(rows, request.topology, router, sink));
  NES_ASSIGN_OR_RETURN(
      const Pieces distributed,
      Distribute(rows, {.router = router,
                        .sink = sink,
                        .splits_by_tags = request.strategy.splits_by_tags,
                        .parallelism = request.parallelism,
                        .lineage = request.lineage,
                        .may_be_late = lineage.has_grown || request.has_stragglers}));
  if (request.lineage == nullptr) lineage.split_by_tags = distributed.split_by_tags;
  const PlanGraph pieces =
      ToGraph(Plan(query.operation(), {distributed.plan}, last), router, request);
  Allocation allocation(pieces.graph, router);
  allocation.Complete(request.strategy.choose);
  const Plan placed = Assemble(pieces, allocation, request.strategy.ships_all_columns);
  NES_ASSIGN_OR_RETURN(Forecast forecast, Check(placed, router, request));
  std::vector<Plan> fragments = CutIntoFragments(placed, router);
  return PlacedQuery{placed, std::move(fragments), std::move(forecast), std::move(lineage)};
}

}  // namespace nes
