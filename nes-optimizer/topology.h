// The workers, and the ways that rows can travel between them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace nes {

struct TopologyNode {
  std::string tier;
  std::vector<std::string> downstream;
};

// By name.
using Topology = std::map<std::string, TopologyNode>;

// Where sources and sinks without a `host` run: a worker that sends to no other, of the cloud tier
// if there is one, and the first by name among equals. Unavailable if there is no worker at all.
absl::StatusOr<std::string> DefaultWorker(const Topology& topology);

// A shortest way from each worker to one destination. The ways form a tree.
class Routes {
 public:
  Routes(const Topology& topology, std::string destination);

  const std::string& destination() const { return destination_; }

  bool StartAt(const std::string& worker) const;

  // REQUIRES: StartAt(worker), and it is not the destination.
  const std::string& NextHop(const std::string& worker) const { return next_hops_.at(worker); }

  // The first worker that the ways from both pass. REQUIRES: StartAt each.
  std::string MeetingPoint(std::string one, std::string other) const;

 private:
  std::string destination_;
  std::map<std::string, std::string> next_hops_;
};

}  // namespace nes
