#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-coordinator/planning/planned_query.h"
#include "nes-coordinator/query/query_catalog.h"
#include "nes-coordinator/sharing/stage_catalog.h"

namespace nes {

// For a worker to compile and open everything, on a small device too.
inline constexpr absl::Duration kPreparationTime = absl::Seconds(60);

// How long a command waits for the rows on their way to reach the sink.
inline constexpr absl::Duration kMovingTime = absl::Seconds(30);

// Places running queries anew. Safe for concurrent use.
class Mover {
 public:
  // What it needs of the coordinator.
  struct Services {
    const QueryCatalog& queries;
    StageCatalog& stages;
    std::mutex& planning;  // Held by whoever plans and prepares.
    std::function<ClusterView()> view;
    AskWorker ask;
    std::function<absl::Status(const PlannedQuery&)> provide_workers;
  };

  explicit Mover(Services services) : services_(std::move(services)) {}

  const Services& services() const { return services_; }

  // Needs the planning lock, and changes nothing.
  absl::StatusOr<PlannedQuery> Plan(const Query& query, Revision revision,
                                    const ClusterView& cluster) const;

  struct Order {
    std::shared_ptr<Query> query;
    Revision revision;
  };

  // Moves them together, as far as they can. Returns the outcome of each once they have moved, or
  // that has taken long.
  std::vector<absl::Status> Move(const std::vector<Order>& orders) const;

 private:
  const Services services_;
};

// The error suggests another name.
absl::Status CheckWorkerName(const std::string& name, const ClusterView& cluster);

}  // namespace nes
