#include "nes-optimizer/topology.h"

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

namespace nes {

absl::StatusOr<std::string> DefaultWorker(const Topology& topology) {
  if (topology.empty()) {
    return absl::UnavailableError(
        "No worker has registered. Start one with `nes-worker --name NAME --coordinator "
        "HOST:PORT`.");
  }
  const auto rank = [](const Topology::value_type& worker) {
    return std::pair(!worker.second.downstream.empty(), worker.second.tier != "cloud");
  };
  return std::ranges::min_element(topology, {}, rank)->first;
}

Routes::Routes(const Topology& topology, std::string destination)
    : destination_(std::move(destination)) {
  std::map<std::string, std::vector<std::string>> upstream;
  for (const auto& [name, node] : topology) {
    for (const std::string& receiver : node.downstream) upstream[receiver].push_back(name);
  }
  for (std::deque frontier = {destination_}; !frontier.empty(); frontier.pop_front()) {
    for (const std::string& sender : upstream[frontier.front()]) {
      if (StartAt(sender)) continue;
      next_hops_[sender] = frontier.front();
      frontier.push_back(sender);
    }
  }
}

bool Routes::StartAt(const std::string& worker) const {
  return worker == destination_ || next_hops_.contains(worker);
}

std::string Routes::MeetingPoint(std::string one, std::string other) const {
  std::set<std::string> passed = {destination_};
  for (; one != destination_; one = NextHop(one)) passed.insert(one);
  while (!passed.contains(other)) other = NextHop(other);
  return other;
}

}  // namespace nes
