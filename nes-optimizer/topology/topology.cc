#include "nes-optimizer/topology/topology.h"

#include <algorithm>
#include <utility>

namespace nes {

absl::StatusOr<std::string> DefaultWorker(const Topology& topology) {
  if (topology.empty()) {
    return absl::UnavailableError(
        "No worker has registered. Start one with `nes-worker --name NAME --coordinator "
        "HOST:PORT`.");
  }
  const auto rank = [](const Topology::value_type& worker) {
    return std::pair(!worker.second.downstream.empty(), !worker.second.is_cloud());
  };
  return std::ranges::min_element(topology, {}, rank)->first;
}

}  // namespace nes
