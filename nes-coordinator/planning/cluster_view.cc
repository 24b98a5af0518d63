#include "nes-coordinator/planning/cluster_view.h"

namespace nes {

Registrations PresentWorkers(const Catalog& catalog, const ClusterView& cluster) {
  Registrations present = cluster.connected;
  if (!cluster.is_embedded()) return present;
  std::erase_if(present, [&](const auto& worker) {
    const std::string& name = worker.first;
    if (catalog.workers.empty() && name == cluster.implicit_worker) return false;
    return !catalog.workers.contains(name) && !FindUserOfWorker(catalog, name);
  });
  return present;
}

Topology MergeTopology(const Catalog& catalog, const ClusterView& cluster) {
  Topology topology;
  for (const auto& [name, registration] : PresentWorkers(catalog, cluster)) {
    topology[name] = {
        .tier = registration.tier(),
        .downstream = {registration.downstream().begin(), registration.downstream().end()}};
  }
  for (const auto& [name, declared] : catalog.workers) {
    TopologyNode& node = topology[name];
    if (!declared.tier.empty()) node.tier = declared.tier;
    if (!declared.downstream.empty()) node.downstream = declared.downstream;
  }
  if (topology.empty() && cluster.is_embedded()) topology[cluster.implicit_worker] = {};
  for (const auto& [name, node] : topology) {
    for (const std::string& receiver : node.downstream) topology.try_emplace(receiver);
  }
  for (auto& [name, node] : topology) {
    if (node.tier.empty()) node.tier = node.downstream.empty() ? "cloud" : "fog";
  }
  return topology;
}

}  // namespace nes
