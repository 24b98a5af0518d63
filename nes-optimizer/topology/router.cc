#include "nes-optimizer/topology/router.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <queue>
#include <tuple>
#include <utility>

#include "nes-common/status.h"

namespace nes {
namespace {

const Link kBetweenPeers = {.latency = 0.0005, .bandwidth = 125e6};

// Nothing unless `to` lies on the way.
std::optional<std::vector<Hop>> Follow(const Routes& routes, WorkerIndex from, WorkerIndex to) {
  std::vector<Hop> path;
  for (; from != to; from = path.back().to) {
    if (routes.from[from].hops == 0) return std::nullopt;
    path.push_back(routes.from[from].next);
  }
  return path;
}

}  // namespace

std::vector<WorkerIndex> Routes::Way(WorkerIndex worker) const {
  std::vector<WorkerIndex> way = {worker};
  while (from[way.back()].hops > 0) way.push_back(from[way.back()].next.to);
  return way;
}

WorkerIndex Routes::MeetingPoint(WorkerIndex one, WorkerIndex other) const {
  while (one != other) {
    WorkerIndex& further = from[one].hops > from[other].hops ? one : other;
    further = from[further].next.to;
  }
  return one;
}

Router::Router(const Topology& topology) : arriving_(topology.size()) {
  for (const Topology::value_type& worker : topology) workers_.push_back(&worker);
  for (WorkerIndex dialler = 0; dialler < size(); ++dialler) {
    if (node(dialler).is_peer) peers_.push_back(dialler);
    for (const Link& link : node(dialler).downstream) {
      const WorkerIndex listener = IndexOf(link.to);
      arriving_[listener].push_back({dialler, listener, &link, /*is_upstream=*/false});
      arriving_[dialler].push_back({listener, dialler, &link, /*is_upstream=*/true});
    }
  }
}

WorkerIndex Router::IndexOf(const std::string& name) const {
  const auto found = std::ranges::lower_bound(workers_, name, {}, &Topology::value_type::first);
  NES_CHECK(found != workers_.end() && (*found)->first == name);
  return found - workers_.begin();
}

const Routes& Router::To(WorkerIndex destination) const {
  const auto [entry, is_new] = routes_.try_emplace(destination);
  if (is_new) entry->second = FindRoutes(destination);
  return entry->second;
}

// Dijkstra's algorithm.
Routes Router::FindRoutes(WorkerIndex destination) const {
  using Reached = std::tuple<double, size_t, WorkerIndex>;
  Routes routes{.from = std::vector<Routes::Entry>(size())};
  std::priority_queue<Reached, std::vector<Reached>, std::greater<>> frontier;
  const auto consider = [&](const Hop& hop) {
    const Routes::Entry& rest = routes.from[hop.to];
    const Routes::Entry offer{rest.latency + hop.link->latency, rest.hops + 1, hop};
    Routes::Entry& known = routes.from[hop.from];
    if (std::pair(offer.latency, offer.hops) >= std::pair(known.latency, known.hops)) return;
    known = offer;
    frontier.emplace(offer.latency, offer.hops, hop.from);
  };
  routes.from[destination].latency = 0;
  bool has_met_peer = false;  // All others are best reached through the first.
  for (frontier.emplace(0, 0, destination); !frontier.empty();) {
    const WorkerIndex worker = std::get<2>(frontier.top());
    frontier.pop();
    std::ranges::for_each(arriving_[worker], consider);
    if (!node(worker).is_peer || std::exchange(has_met_peer, true)) continue;
    for (const WorkerIndex peer : peers_) consider({peer, worker, &kBetweenPeers});
  }
  return routes;
}

// Part of a best way is a best way too, which spares finding routes to each of many gateways.
std::vector<Hop> Router::Path(WorkerIndex from, WorkerIndex to) const {
  if (!routes_.contains(to)) {
    for (const auto& [destination, routes] : routes_) {
      if (auto path = Follow(routes, from, to)) return *std::move(path);
    }
  }
  return Follow(To(to), from, to).value();
}

const std::vector<WorkerIndex>& Router::CloudsNear(WorkerIndex worker) const {
  const auto [entry, is_new] = clouds_.try_emplace(worker);
  std::vector<WorkerIndex>& clouds = entry->second;
  if (!is_new) return clouds;
  const Routes& routes = To(worker);
  for (WorkerIndex other = 0; other < size(); ++other) {
    if (node(other).is_cloud() && routes.StartAt(other)) clouds.push_back(other);
  }
  std::ranges::sort(
      clouds, {}, [&](WorkerIndex cloud) { return std::pair(routes.from[cloud].latency, cloud); });
  return clouds;
}

}  // namespace nes
