#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <utility>

#include "absl/status/statusor.h"

#include "nes-coordinator/planning/planned_query.h"
#include "nes-coordinator/query/query_catalog.h"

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
    std::mutex& planning;  // Held by whoever plans and prepares.
    std::function<ClusterView()> view;
    AskWorker ask;
    std::function<absl::Status(const PlannedQuery&)> provide_workers;
  };

  explicit Mover(Services services) : services_(std::move(services)) {}

  const Services& services() const { return services_; }

  // These two need the planning lock, and leave the query running as it is.
  absl::StatusOr<PlannedQuery> Plan(const Query& query, Revision revision,
                                    const ClusterView& cluster) const;
  absl::Status Prepare(Query& query, PlannedQuery next) const;

  // Returns once the query has moved, or that has taken long.
  absl::Status Move(Query& query, const Revision& revision) const;

 private:
  const Services services_;
};

// The error suggests another name.
absl::Status CheckWorkerName(const std::string& name, const ClusterView& cluster);

}  // namespace nes
