#include "nes-coordinator/planning/script_planner.h"

#include <algorithm>
#include <set>
#include <utility>

#include "nes-optimizer/optimizer.h"
#include "nes-sql/binder/binder.h"
#include "nes-sql/syntax/parser.h"

namespace nes {
namespace {

constexpr const char* kDefaultPlacement = "nes";

struct LocatedQuery {
  sql::BoundQuery bound;
  const proto::Script::Part* part;
};

absl::StatusOr<std::vector<LocatedQuery>> Bind(const proto::Script& script, sql::Binder& binder) {
  std::vector<LocatedQuery> queries;
  for (const proto::Script::Part& part : script.parts()) {
    const absl::StatusOr<std::vector<sql::Statement>> statements = sql::Parse(part.sql());
    auto bound = statements.ok() ? binder.Bind(*statements) : statements.status();
    if (!bound.ok()) return sql::ShowLocation(bound.status(), part.origin(), part.sql());
    for (sql::BoundQuery& query : *bound) queries.push_back({std::move(query), &part});
  }
  return queries;
}

// A source or sink may have been defined on a worker that has left since.
absl::Status CheckHosts(const Plan& plan, const Topology& topology) {
  if (!plan.worker().empty() && !topology.contains(plan.worker())) {
    return absl::UnavailableError(absl::StrFormat(
        "This query needs worker `%s`, which is no longer connected.", plan.worker()));
  }
  for (const Plan& input : plan.inputs()) NES_RETURN_IF_ERROR(CheckHosts(input, topology));
  return absl::OkStatus();
}

absl::StatusOr<PlannedQuery> Place(const sql::BoundQuery& query, const std::string& placement,
                                   const Topology& topology, const Registrations& connected) {
  NES_RETURN_IF_ERROR(CheckHosts(query.plan, topology));
  const PlacementStrategy& strategy =
      *Registry<PlacementStrategy>::Find(query.placement.empty() ? placement : query.placement);
  absl::StatusOr<std::vector<Plan>> fragments = Optimize(query.plan, topology, strategy);
  if (fragments.ok()) return PlannedQuery{query.name, strategy.name, *std::move(fragments)};
  // The missing link may be one that a worker brings along in its own flags.
  const bool is_complete = topology.size() == connected.size() && !topology.empty();
  return is_complete ? fragments.status() : absl::UnavailableError(fragments.status().message());
}

}  // namespace

std::vector<std::string> PlannedQuery::Workers() const {
  std::vector<std::string> workers;
  for (const Plan& fragment : fragments) {
    std::erase(workers, fragment.worker());
    workers.push_back(fragment.worker());
  }
  return workers;
}

absl::StatusOr<PlannedScript> PlanScript(const proto::Script& script, const ClusterView& cluster) {
  const std::string placement = script.placement().empty() ? kDefaultPlacement : script.placement();
  NES_RETURN_IF_ERROR(Registry<PlacementStrategy>::Get(placement, "placement").status());
  sql::Environment environment{.placements = Registry<PlacementStrategy>::Names()};
  for (const auto& [name, registration] : cluster.connected) environment.workers.push_back(name);
  sql::Binder binder(cluster.catalog, environment);
  NES_ASSIGN_OR_RETURN(const std::vector<LocatedQuery> queries, Bind(script, binder));

  PlannedScript planned;
  NES_ASSIGN_OR_RETURN(planned.catalog, binder.Finish());
  Topology topology = MergeTopology(planned.catalog, cluster.connected);
  if (topology.empty() && !cluster.implicit_worker.empty()) topology[cluster.implicit_worker] = {};
  std::set<std::string> names;
  for (const auto& [bound, part] : queries) {
    absl::StatusOr<PlannedQuery> query = Place(bound, placement, topology, cluster.connected);
    if (!bound.name.empty() && !names.insert(bound.name).second) {
      query = InvalidInput("An earlier query is called `%s` too. Rename one.", bound.name);
    }
    if (!query.ok()) {
      return sql::ShowLocation(sql::At(bound.location, query.status()), part->origin(),
                               part->sql());
    }
    planned.queries.push_back(*std::move(query));
  }
  return planned;
}

Topology MergeTopology(const Catalog& catalog, const Registrations& connected) {
  Topology topology;
  for (const auto& [name, registration] : connected) {
    topology[name] = {
        .tier = registration.tier(),
        .downstream = {registration.downstream().begin(), registration.downstream().end()}};
  }
  for (const auto& [name, declared] : catalog.workers) {
    TopologyNode& node = topology[name];
    if (!declared.tier.empty()) node.tier = declared.tier;
    if (!declared.downstream.empty()) node.downstream = declared.downstream;
  }
  for (const auto& [name, node] : topology) {
    for (const std::string& receiver : node.downstream) topology.try_emplace(receiver);
  }
  for (auto& [name, node] : topology) {
    if (node.tier.empty()) node.tier = node.downstream.empty() ? "cloud" : "fog";
  }
  return topology;
}

}  // namespace nes
