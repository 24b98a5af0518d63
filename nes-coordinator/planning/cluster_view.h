// What planning knows of the cluster.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "nes-coordinator/monitor.h"
#include "nes-coordinator/worker_registry.h"
#include "nes-optimizer/topology/topology.h"
#include "nes-sql/catalog.h"

namespace nes {

struct ClusterView {
  Catalog catalog;
  Registrations connected;
  // Not empty in an embedded cluster: the worker that runs everything while none is declared.
  std::string implicit_worker;
  std::vector<std::string> queries;  // Their names, also of those that have ended.
  std::map<std::string, WorkerReadings> readings;
  std::map<std::string, std::map<std::string, size_t>> slots;  // By running query, then by worker.
  Recall recall;
  std::set<uint64_t> grown;  // The physical sources of the running queries that have gained some.
  std::set<std::string> drained;
  std::map<std::string, std::string> stream_writers;  // The running ones, by their histories' ids.

  bool is_embedded() const { return !implicit_worker.empty(); }
};

// The connected workers that count under `catalog`. An embedded cluster starts workers on demand
// and keeps them, so there one counts only as long as the catalog calls for it.
Registrations PresentWorkers(const Catalog& catalog, const ClusterView& cluster);

// The workers that are declared, present, or named as another's downstream. What CREATE WORKER says
// of one wins over its own flags.
std::map<std::string, WorkerDescription> MergeWorkers(const Catalog& catalog,
                                                      const ClusterView& cluster);

// The same, with what has been measured wherever nothing has been said.
Topology MergeTopology(const Catalog& catalog, const ClusterView& cluster);

// The same, without the drained workers.
Topology UsableTopology(const Catalog& catalog, const ClusterView& cluster);

void TakeSlots(const std::map<std::string, size_t>& slots, Topology& topology);

}  // namespace nes
