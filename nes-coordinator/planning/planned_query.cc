#include "nes-coordinator/planning/planned_query.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "nes-plan/proto/outage_proto.h"
#include "nes-plan/proto/plan_proto.h"
#include "nes-sql/definition_text.h"

namespace nes {
namespace {

// An embedded cluster starts the workers that it lacks.
Topology TopologyFor(const ClusterView& cluster, const std::set<std::string>& avoided) {
  Topology topology = UsableTopology(cluster.catalog, cluster);
  std::set<std::string> absent;
  for (auto& [name, node] : topology) {
    if (!cluster.is_embedded() && !cluster.connected.contains(name)) absent.insert(name);
    if (avoided.contains(name)) node.capacity.slots = 0;
  }
  RemoveWorkers(absent, topology);
  return topology;
}

absl::Status NoRoomAwayFrom(const std::set<std::string>& avoided, const std::string& placement) {
  return absl::ResourceExhaustedError(absl::StrFormat(
      "The placement `%s` finds no room for its operators away from `%s`. Choose another "
      "placement, or add a worker.",
      placement, absl::StrJoin(avoided, "` and `")));
}

// CREATE OR REPLACE gives the same sources new ids.
Plan WithoutSourceIds(const Plan& plan) {
  if (const auto* source = plan.As<plan::Source>()) {
    plan::Source anonymous = *source;
    anonymous.physical_id = 0;
    return {std::move(anonymous), {}, plan.worker()};
  }
  std::vector<Plan> inputs = plan.inputs();
  for (Plan& input : inputs) input = WithoutSourceIds(input);
  return plan.WithInputs(std::move(inputs));
}

std::string Define(const sql::BoundQuery& query, const std::string& placement) {
  if (query.name.empty()) return "";
  return absl::StrCat(
      placement, " ", query.parallelism, " ", ToBytes(ToProto(WithoutSourceIds(query.plan))),
      ToProto(query.outages).SerializeAsString(),
      absl::StrJoin(query.quality.settings, ";", absl::PairFormatter("=")),
      query.engine ? query.engine->type + sql::OptionsToSql(*query.engine) + query.engine->host()
                   : "");
}

// Then it needs the same plan as the running queries, to share their operators.
bool ReadsGrownSource(const Plan& plan, const ClusterView& cluster) {
  if (const auto* source = plan.As<plan::Source>())
    return cluster.grown.contains(source->physical_id);
  return std::ranges::any_of(plan.inputs(),
                             [&](const Plan& input) { return ReadsGrownSource(input, cluster); });
}

}  // namespace

std::vector<std::string> PlannedQuery::Workers() const {
  std::vector<std::string> workers;
  absl::flat_hash_set<absl::string_view> listed;
  for (size_t index = fragments.size(); index-- > 0;) {
    const std::string& worker = fragments[index].worker();
    if (listed.insert(worker).second) workers.push_back(worker);
  }
  std::ranges::reverse(workers);
  return workers;
}

std::vector<Plan> PlannedQuery::Sources() const {
  std::vector<Plan> sources;
  for (const Plan& fragment : fragments) {
    fragment.ForEach([&](const Plan& step) {
      if (step.As<plan::Source>() != nullptr) sources.push_back(step);
    });
  }
  return sources;
}

absl::StatusOr<PlannedQuery> Place(const sql::BoundQuery& query, const std::string& placement,
                                   const Topology& topology, const ClusterView& cluster,
                                   const Lineage* lineage) {
  NES_ASSIGN_OR_RETURN(const PlacementStrategy* strategy,
                       Registry<PlacementStrategy>::Get(placement, "placement"));
  PlacementRequest request{.topology = topology,
                           .recall = cluster.recall,
                           .strategy = *strategy,
                           .parallelism = query.parallelism,
                           .lineage = lineage,
                           .has_grown = ReadsGrownSource(query.plan, cluster),
                           .has_stragglers = !query.outages.waits_for_ever()};
  std::optional<Delegation> delegation;
  if (query.engine) {
    request.delegate = [&](const Plan& rows, const std::string& default_worker) {
      return Delegate(rows, default_worker,
                      delegation.emplace(Delegation{.engine = *query.engine}));
    };
  }
  NES_ASSIGN_OR_RETURN(PlacedQuery placed, Optimize(query.plan, request));
  return PlannedQuery{.name = query.name,
                      .placement = strategy->name,
                      .definition = Define(query, strategy->name),
                      .outages = query.outages,
                      .quality = query.quality,
                      .replaces = query.replaces,
                      .fragments = std::move(placed.fragments),
                      .forecast = std::move(placed.forecast),
                      .initial = query.plan,
                      .delegation = std::move(delegation),
                      .whole = placed.whole,
                      .lineage = std::move(placed.lineage)};
}

absl::StatusOr<PlannedQuery> Revise(const PlannedQuery& running, const Revision& revision,
                                    ClusterView cluster, const AskWorker& ask) {
  Lineage lineage = running.lineage;
  lineage.spent.insert(revision.spent.begin(), revision.spent.end());
  lineage.has_grown = lineage.has_grown || !revision.additions.empty();
  auto recipe = std::make_shared<Recipe>(*running.recipe);
  for (const Addition& addition : revision.additions) recipe->Add(addition);
  const auto inspect = [&](const InspectionRequest& request) {
    const std::string host = request.connector.host();
    return ask(host.empty() ? lineage.default_worker : host, request);
  };
  const absl::StatusOr<sql::BoundQuery> bound = recipe->BindAgain(inspect);
  // Its place is in a script that is gone.
  if (!bound.ok()) return absl::Status(bound.status().code(), bound.status().message());

  const std::string& placement =
      revision.placement.empty() ? running.placement : revision.placement;
  const std::set<std::string> avoided = revision.avoided.value_or(running.avoided);
  cluster.slots.erase(running.name);
  absl::StatusOr<PlannedQuery> next =
      Place(*bound, placement, TopologyFor(cluster, avoided), cluster, &lineage);
  if (absl::IsResourceExhausted(next.status()) && !avoided.empty())
    return NoRoomAwayFrom(avoided, placement);
  NES_RETURN_IF_ERROR(next.status());
  if (!TakesOverAllStates(*running.whole, *next->whole, lineage.spent)) {
    return absl::FailedPreconditionError(
        "An operator that runs apart for each worker's tags would be divided in another way, and "
        "could not keep its state. Submit the query anew.");
  }
  next->name = running.name;
  if (revision.additions.empty()) next->definition = running.definition;
  next->recipe = std::move(recipe);
  next->avoided = avoided;
  return next;
}

}  // namespace nes
