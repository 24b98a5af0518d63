// What planning knows of the cluster.
#pragma once

#include <string>
#include <vector>

#include "nes-coordinator/worker_registry.h"
#include "nes-optimizer/topology.h"
#include "nes-sql/catalog.h"

namespace nes {

struct ClusterView {
  Catalog catalog;
  Registrations connected;
  // Not empty in an embedded cluster: the worker that runs everything while none is declared.
  std::string implicit_worker;
  std::vector<std::string> queries;  // Their names, also of those that have ended.

  bool is_embedded() const { return !implicit_worker.empty(); }
};

// The connected workers that count under `catalog`. An embedded cluster starts workers on demand
// and keeps them, so there one counts only as long as the catalog calls for it.
Registrations PresentWorkers(const Catalog& catalog, const ClusterView& cluster);

// The workers that are declared, present, or named as another's downstream. What CREATE WORKER says
// of one wins over its own flags.
Topology MergeTopology(const Catalog& catalog, const ClusterView& cluster);

}  // namespace nes
