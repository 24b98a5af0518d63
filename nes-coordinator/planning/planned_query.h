#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-coordinator/planning/cluster_view.h"
#include "nes-coordinator/planning/recipe.h"
#include "nes-coordinator/planning/source_description.h"
#include "nes-federation/delegation.h"
#include "nes-optimizer/optimizer.h"
#include "nes-plan/plan.h"

namespace nes {

struct PlannedQuery {
  std::string name;  // Empty if the script gives none.
  std::string placement;
  std::string definition;  // The same if it is submitted again. Only for one with a name.
  OutagePolicy outages;
  Quality quality;
  bool replaces = false;         // A running query of its name, if there is one.
  bool takes_over_sink = false;  // It writes to that one's file.
  std::vector<Plan> fragments;   // The last one holds the sink.
  Forecast forecast;
  std::optional<Plan> initial;           // As the binder made it, to be explained.
  std::string detection;                 // What its sources look like, if it is explained.
  std::optional<Delegation> delegation;  // If it names an engine.

  // For its next placement.
  std::optional<Plan> whole;  // Before it was cut into fragments.
  Lineage lineage;
  std::shared_ptr<const Recipe> recipe;
  std::set<std::string> avoided;  // The workers that are to run none of its operators.

  // The workers that have a fragment, from the sources to the sink.
  std::vector<std::string> Workers() const;
  std::vector<Plan> Sources() const;

  // Then it can neither be durable nor move, since some of its state is out of our hands.
  bool uses_engine() const { return delegation && !delegation->jobs.empty(); }

  bool may_share_operators() const { return !quality.is_set() && !uses_engine(); }
};

// `placement` is the name of a strategy. `lineage` is null unless the query is running.
absl::StatusOr<PlannedQuery> Place(const sql::BoundQuery& query, const std::string& placement,
                                   const Topology& topology, const ClusterView& cluster,
                                   const Lineage* lineage = nullptr);

// What is to be different under a running query's next placement.
struct Revision {
  std::string placement;  // Empty for the same.
  std::optional<std::set<std::string>> avoided;
  std::vector<Addition> additions;
  std::set<std::string> spent;  // The labels of further sources that have ended.
};

// Places a running query anew, on the workers that are there. Changes nothing.
absl::StatusOr<PlannedQuery> Revise(const PlannedQuery& running, const Revision& revision,
                                    ClusterView cluster, const AskWorker& ask);

}  // namespace nes
