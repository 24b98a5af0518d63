#include "nes-coordinator/moving/overload_watch.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "absl/time/clock.h"
#include "spdlog/spdlog.h"

namespace nes {
namespace {

// For `query` first, and for those that would keep its stages there running.
std::vector<Mover::Order> OrdersToLeave(const std::string& worker,
                                        const std::shared_ptr<Query>& query,
                                        const QueryCatalog::Queries& all) {
  const std::set<uint64_t> stages = query->StageIds(worker);
  const auto is_its = [&](uint64_t stage) {
    return stages.contains(stage);
  };
  std::vector<Mover::Order> orders = {{.query = query}};
  for (const std::shared_ptr<Query>& other : all) {
    if (other != query && std::ranges::any_of(other->StageIds(worker), is_its))
      orders.push_back({.query = other});
  }
  for (auto& [leaving, revision] : orders)
    revision.avoided.emplace(leaving->plan()->avoided).insert(worker);
  return orders;
}

}  // namespace

void OverloadWatch::Look() {
  if (policy_.duration == absl::InfiniteDuration()) return;
  const ClusterView cluster = mover_.services().view();
  const auto earlier = std::exchange(overloaded_since_, {});
  for (const auto& [worker, registration] : cluster.connected) {
    const auto readings = cluster.readings.find(worker);
    if (readings == cluster.readings.end() ||
        readings->second.vitals.cores() < policy_.share * registration.threads()) {
      continue;
    }
    const absl::Time since = earlier.contains(worker) ? earlier.at(worker) : absl::Now();
    if (absl::Now() - since >= policy_.duration) {
      Relieve(worker);
    } else {
      overloaded_since_[worker] = since;
    }
  }
}

void OverloadWatch::Relieve(const std::string& worker) const {
  std::multimap<double, std::shared_ptr<Query>, std::greater<>> by_load;
  const QueryCatalog::Queries queries = mover_.services().queries.Listed();
  for (const std::shared_ptr<Query>& query : queries) {
    if (query->has_ended() || !query->plan()->forecast.slots.contains(worker)) continue;
    if (const double load = query->LiveLoadOn(worker); load > 0) by_load.emplace(load, query);
  }
  for (const auto& [load, query] : by_load) {
    const absl::Status moved = mover_.Move(OrdersToLeave(worker, query, queries)).front();
    if (moved.ok()) {
      return spdlog::warn("Worker `{}` was overloaded, so query `{}` has moved off it.", worker,
                          query->name());
    }
    if (absl::IsDeadlineExceeded(moved)) return;
  }
  spdlog::warn("Worker `{}` is overloaded, and no query can move off it.", worker);
}

}  // namespace nes
