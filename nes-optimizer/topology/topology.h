// The workers, and the links between them. Figures are in seconds, bytes and cores.
#pragma once

#include <cmath>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace nes {

// One worker dials it, and it carries rows both ways. The defaults are those of a local network.
struct Link {
  std::string to;
  double latency = 0.001;
  double bandwidth = 12.5e6;  // In each direction.
};

struct Resources {
  double cpu = 0;
  double memory = 0;
  double slots = 0;  // For operators.
};

struct TopologyNode {
  std::string tier;
  bool is_only_named = false;  // As a downstream worker. It is neither declared nor connected.
  bool is_peer = false;        // It can dial every other such worker, as within a data centre.
  std::vector<Link> downstream;
  std::set<std::string> plugins;
  Resources capacity = {.cpu = 1, .memory = HUGE_VAL, .slots = HUGE_VAL};
  Resources used;

  bool is_cloud() const { return tier == "cloud"; }
};

// By name. It has every worker that a link leads to.
using Topology = std::map<std::string, TopologyNode>;

// With the links to them.
void RemoveWorkers(const std::set<std::string>& names, Topology& topology);

// Where sources and sinks without a `host` run: a worker that dials no other, if possible one of
// the cloud tier, known to exist, and dialled by some other; and the first by name among equals.
// Unavailable if there is no worker at all.
absl::StatusOr<std::string> DefaultWorker(const Topology& topology);

}  // namespace nes
