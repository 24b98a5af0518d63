// The ways that rows take between workers: those of the least latency, and then of the fewest hops.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "nes-optimizer/topology/topology.h"

namespace nes {

// A worker's position among a topology's names.
using WorkerIndex = size_t;

struct Hop {
  WorkerIndex from = 0;
  WorkerIndex to = 0;
  const Link* link = nullptr;
  bool is_upstream = false;  // It is the receiver that dials.
};

// The ways from each worker to one destination. They form a tree.
struct Routes {
  struct Entry {
    double latency = HUGE_VAL;
    size_t hops = 0;
    Hop next;  // Unless it has no hops.
  };

  std::vector<Entry> from;

  bool StartAt(WorkerIndex worker) const { return from[worker].latency != HUGE_VAL; }

  // These REQUIRE that routes start at their arguments.

  // The workers from that one to the destination, both included.
  std::vector<WorkerIndex> Way(WorkerIndex worker) const;

  // The first worker that the ways from both pass.
  WorkerIndex MeetingPoint(WorkerIndex one, WorkerIndex other) const;
};

// Finds routes as they are asked for, and keeps them. Not safe for concurrent use.
class Router {
 public:
  // `topology` must outlive the router, unchanged.
  explicit Router(const Topology& topology);

  size_t size() const { return workers_.size(); }
  const std::string& NameOf(WorkerIndex worker) const { return workers_[worker]->first; }
  const TopologyNode& node(WorkerIndex worker) const { return workers_[worker]->second; }

  // REQUIRES: the topology has it.
  WorkerIndex IndexOf(const std::string& name) const;

  const Routes& To(WorkerIndex destination) const;

  // REQUIRES: there is a way.
  std::vector<Hop> Path(WorkerIndex from, WorkerIndex to) const;

  // The cloud workers that have a way to `worker`, the nearest first.
  const std::vector<WorkerIndex>& CloudsNear(WorkerIndex worker) const;

 private:
  Routes FindRoutes(WorkerIndex destination) const;

  std::vector<const Topology::value_type*> workers_;
  std::vector<std::vector<Hop>> arriving_;  // By worker.
  std::vector<WorkerIndex> peers_;
  mutable std::map<WorkerIndex, Routes> routes_;
  mutable std::map<WorkerIndex, std::vector<WorkerIndex>> clouds_;
};

}  // namespace nes
