#include "nes-coordinator/planning/cluster_view.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "nes-common/program/onnx_runtime.h"
#include "nes-common/program/plugins.h"

namespace nes {
namespace {

// A query over a file takes whatever CPU there is, and would give way to another.
constexpr double kMostCpuCountedAsUsed = 0.9;

// Light in a fibre along the great circle, and a hop's usual latency on top.
double GuessLatency(Coordinates one, Coordinates other) {
  constexpr double kSecondsPerRadian = 6371 / 200'000.0;
  constexpr double kDegree = std::numbers::pi / 180;
  const double cosine = (std::sin(one.latitude * kDegree) * std::sin(other.latitude * kDegree)) +
                        (std::cos(one.latitude * kDegree) * std::cos(other.latitude * kDegree) *
                         std::cos((one.longitude - other.longitude) * kDegree));
  return Link().latency + (kSecondsPerRadian * std::acos(std::clamp(cosine, -1.0, 1.0)));
}

Link MakeLink(const std::string& name, const std::string& peer,
              const std::map<std::string, WorkerDescription>& workers, const ClusterView& cluster) {
  Link link{.to = peer};
  const Options said = TraitsTowards(workers.at(name).traits, peer);
  if (const WorkerTraits& far = workers.at(peer).traits;
      said.Has("location") && far.contains("location")) {
    link.latency = GuessLatency(*Coordinates::Parse(said.GetText("location")),
                                *Coordinates::Parse(far.at("location")));
  }
  if (const auto found = cluster.readings.find(name);
      found != cluster.readings.end() && found->second.links.contains(peer)) {
    const proto::MeasuredLink& measured = found->second.links.at(peer);
    link.latency = measured.latency_seconds();
    if (measured.bytes_per_second() > 0) link.bandwidth = measured.bytes_per_second();
  }
  if (said.Has("latency")) link.latency = absl::ToDoubleSeconds(said.GetDuration("latency"));
  if (said.Has("bandwidth")) link.bandwidth = *ParseBandwidth(said.GetText("bandwidth"));
  return link;
}

void SizeUp(const std::string& name, const Options& said, const ClusterView& cluster,
            TopologyNode& node) {
  double threads = 1;
  // An embedded cluster only plays the workers, and must plan alike before and after they start.
  if (const auto found = cluster.connected.find(name);
      found != cluster.connected.end() && !cluster.is_embedded()) {
    node.capacity.cpu = threads = std::max<double>(found->second.threads(), 1);
    node.capacity.memory = static_cast<double>(found->second.machine_memory());
  }
  if (said.Has("cpu")) node.capacity.cpu = said.GetNumber("cpu");
  if (said.Has("memory")) node.capacity.memory = static_cast<double>(said.GetCount("memory"));
  if (said.Has("capacity")) node.capacity.slots = static_cast<double>(said.GetCount("capacity"));
  if (const auto found = cluster.readings.find(name); found != cluster.readings.end()) {
    const proto::Vitals& vitals = found->second.vitals;
    node.used.cpu = node.capacity.cpu * std::min(vitals.cores() / threads, kMostCpuCountedAsUsed);
    if (!said.Has("memory")) node.used.memory = static_cast<double>(vitals.resident_bytes());
  }
}

}  // namespace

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

std::map<std::string, WorkerDescription> MergeWorkers(const Catalog& catalog,
                                                      const ClusterView& cluster) {
  std::map<std::string, WorkerDescription> workers = catalog.workers;
  for (const auto& [name, registration] : PresentWorkers(catalog, cluster)) {
    WorkerDescription& worker = workers[name];
    if (worker.tier.empty()) worker.tier = registration.tier();
    if (worker.downstream.empty()) {
      worker.downstream.assign(registration.downstream().begin(), registration.downstream().end());
    }
    worker.traits.insert(registration.traits().begin(), registration.traits().end());
  }
  if (workers.empty() && cluster.is_embedded()) workers[cluster.implicit_worker] = {};
  for (const auto& [name, worker] : workers) {
    for (const std::string& receiver : worker.downstream) workers.try_emplace(receiver);
  }
  return workers;
}

Topology MergeTopology(const Catalog& catalog, const ClusterView& cluster) {
  const std::map<std::string, WorkerDescription> workers = MergeWorkers(catalog, cluster);
  Topology topology;
  for (const auto& [name, worker] : workers) {
    TopologyNode& node = topology[name];
    const char* const usual_tier = worker.downstream.empty() ? "cloud" : "fog";
    node.tier = worker.tier.empty() ? usual_tier : worker.tier;
    node.is_only_named = !catalog.workers.contains(name) && !cluster.connected.contains(name);
    node.is_peer = worker.tier == "cloud" && worker.downstream.empty();
    // One that has yet to register may have any.
    node.plugins = LoadedPlugins();
    node.plugins.insert(kOnnxRuntime);
    if (const auto found = cluster.connected.find(name); found != cluster.connected.end())
      node.plugins = {found->second.plugins().begin(), found->second.plugins().end()};
    SizeUp(name, TraitsTowards(worker.traits), cluster, node);
    for (const std::string& peer : worker.downstream) {
      node.downstream.push_back(MakeLink(name, peer, workers, cluster));
    }
  }
  for (const auto& [query, slots] : cluster.slots) TakeSlots(slots, topology);
  return topology;
}

Topology UsableTopology(const Catalog& catalog, const ClusterView& cluster) {
  Topology topology = MergeTopology(catalog, cluster);
  RemoveWorkers(cluster.drained, topology);
  return topology;
}

void TakeSlots(const std::map<std::string, size_t>& slots, Topology& topology) {
  for (const auto& [worker, count] : slots) {
    if (topology.contains(worker)) topology[worker].used.slots += static_cast<double>(count);
  }
}

}  // namespace nes
