#include "nes-optimizer/topology/topology.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace nes {

void RemoveWorkers(const std::set<std::string>& names, Topology& topology) {
  for (const std::string& name : names) topology.erase(name);
  for (auto& [name, node] : topology) {
    std::erase_if(node.downstream, [&](const Link& link) { return names.contains(link.to); });
  }
}

absl::StatusOr<std::string> DefaultWorker(const Topology& topology) {
  if (topology.empty()) {
    return absl::UnavailableError(
        "No worker has registered. Start one with `nes-worker --name NAME --coordinator "
        "HOST:PORT`.");
  }
  std::set<std::string> dialled;
  for (const auto& [name, node] : topology) {
    for (const Link& link : node.downstream) dialled.insert(link.to);
  }
  const auto rank = [&](const Topology::value_type& worker) {
    const auto& [name, node] = worker;
    return std::tuple(!node.downstream.empty(), !node.is_cloud(), node.is_only_named,
                      !dialled.contains(name));
  };
  return std::ranges::min_element(topology, {}, rank)->first;
}

}  // namespace nes
