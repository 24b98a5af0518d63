#pragma once

#include <mutex>
#include <set>
#include <string>

#include "absl/status/statusor.h"

#include "grpc/client.pb.h"
#include "nes-coordinator/moving/mover.h"

namespace nes {

// Takes workers out of service, so that they can be shut down with no loss. Safe for concurrent
// use.
class Drains {
 public:
  // `mover` must outlive it.
  explicit Drains(const Mover& mover) : mover_(mover) {}

  // Ends the worker's sources, moves its other work away, and keeps new work off it. If some query
  // cannot do without the worker, nothing is changed.
  absl::StatusOr<proto::Drained> Drain(const std::string& worker);

  void Undo(const std::string& worker);
  std::set<std::string> drained() const;

 private:
  // Returns the queries that are on the worker.
  absl::StatusOr<QueryCatalog::Queries> Begin(const std::string& worker);
  absl::Status CheckDispensable(const std::string& worker, const Query& query,
                                const ClusterView& without) const;
  absl::Status Vacate(const std::string& worker, const QueryCatalog::Queries& queries) const;

  const Mover& mover_;
  mutable std::mutex mutex_;
  std::set<std::string> drained_;
};

}  // namespace nes
