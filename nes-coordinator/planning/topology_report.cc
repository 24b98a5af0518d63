#include "nes-coordinator/planning/topology_report.h"

#include <cmath>

#include "nes-common/conversion/utf8.h"

namespace nes {
namespace {

void ReportResources(const TopologyNode& node, proto::Topology::Worker& worker) {
  worker.set_cpu(node.capacity.cpu);
  if (std::isfinite(node.capacity.memory))
    worker.set_memory(static_cast<uint64_t>(node.capacity.memory));
  if (node.capacity.slots < 0x1p63) worker.set_capacity(static_cast<uint64_t>(node.capacity.slots));
  worker.set_operators(static_cast<uint64_t>(node.used.slots));
}

void ReportVitals(const proto::Vitals& vitals, proto::Topology::Worker& worker) {
  worker.set_busy_cores(vitals.cores());
  worker.set_resident_bytes(vitals.resident_bytes());
  for (const proto::Vitals::Traffic& sent : vitals.traffic()) {
    proto::Topology::Traffic& traffic = *worker.add_traffic();
    traffic.set_to(Printable(sent.to()));
    traffic.set_bytes(sent.bytes());
    traffic.set_bytes_per_second(sent.bytes_per_second());
  }
}

const char* OriginOf(const Options& said, const std::string& trait, bool is_measured) {
  if (said.Has(trait)) return "declared";
  return is_measured ? "measured" : "assumed";
}

void ReportLink(const Link& link, const WorkerTraits& traits, const WorkerReadings& readings,
                proto::Topology::Link& report) {
  const Options said = TraitsTowards(traits, link.to);
  const auto measured = readings.links.find(link.to);
  const bool is_measured = measured != readings.links.end();
  report.set_to(link.to);
  report.set_latency_seconds(link.latency);
  report.set_latency_origin(OriginOf(said, "latency", is_measured));
  report.set_bytes_per_second(link.bandwidth);
  report.set_bandwidth_origin(
      OriginOf(said, "bandwidth", is_measured && measured->second.bytes_per_second() > 0));
}

}  // namespace

proto::Topology ReportTopology(const ClusterView& cluster) {
  const std::map<std::string, WorkerDescription> described = MergeWorkers(cluster.catalog, cluster);
  proto::Topology topology;
  for (const auto& [name, node] : MergeTopology(cluster.catalog, cluster)) {
    const WorkerTraits& traits = described.at(name).traits;
    const WorkerReadings readings =
        cluster.readings.contains(name) ? cluster.readings.at(name) : WorkerReadings();
    proto::Topology::Worker& worker = *topology.add_workers();
    worker.set_name(name);
    worker.set_tier(node.tier);
    worker.set_drained(cluster.drained.contains(name));
    if (traits.contains("location")) worker.set_location(traits.at("location"));
    ReportResources(node, worker);
    ReportVitals(readings.vitals, worker);
    for (const Link& link : node.downstream) {
      worker.add_downstream(link.to);
      ReportLink(link, traits, readings, *worker.add_links());
    }
    if (const auto found = cluster.connected.find(name); found != cluster.connected.end()) {
      worker.set_connected(true);
      worker.set_address(found->second.address());
      worker.set_threads(found->second.threads());
    }
  }
  return topology;
}

}  // namespace nes
