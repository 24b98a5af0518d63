// From a submitted script to the fragments of its queries. Changes nothing.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "grpc/client.pb.h"
#include "nes-coordinator/worker_registry.h"
#include "nes-optimizer/topology.h"
#include "nes-plan/plan.h"
#include "nes-sql/catalog.h"

namespace nes {

struct PlannedQuery {
  std::string name;  // Empty if the script gives none.
  std::string placement;
  std::vector<Plan> fragments;  // The last one holds the sink.

  // The workers that have a fragment, from the sources to the sink.
  std::vector<std::string> Workers() const;
};

struct PlannedScript {
  Catalog catalog;  // With the script's definitions.
  std::vector<PlannedQuery> queries;
};

struct ClusterView {
  Catalog catalog;
  Registrations connected;
  // If not empty, the worker that runs everything when the topology has none.
  std::string implicit_worker;
};

// An error shows its place in the script. It is Unavailable if a worker's arrival could cure it.
absl::StatusOr<PlannedScript> PlanScript(const proto::Script& script, const ClusterView& cluster);

// The workers that are declared, connected, or named as another's downstream. What CREATE WORKER
// says of one wins over its own flags.
Topology MergeTopology(const Catalog& catalog, const Registrations& connected);

}  // namespace nes
