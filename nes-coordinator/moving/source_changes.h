#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "nes-coordinator/moving/relocation.h"

namespace nes {

// Keeps running queries in step with their logical sources: they take in the physical sources that
// later scripts add, and let go of those that are dropped. One that cannot be taken in yet leaves
// the query as it is, with a warning. Needs the planning lock, except where it says otherwise.
class SourceChanges {
 public:
  // What one round has prepared.
  struct Round {
    std::unique_ptr<Relocation> relocation;  // Until it is carried out.
    QueryCatalog::Queries moving;
    std::set<uint64_t> dropped;  // Physical sources.
    std::vector<std::string> notes;
  };

  // `mover` must outlive it.
  explicit SourceChanges(const Mover& mover) : mover_(mover) {}

  // The new sources are opened for all of `queries` before any reads them, so none misses a row.
  Round Prepare(const Catalog& before, const ClusterView& after,
                const QueryCatalog::Queries& queries);
  static void Carry(Round& round, const QueryCatalog::Queries& queries);

  // Without the lock. Returns what there is to tell.
  static std::vector<std::string> Await(const Round& round);

  // Without the lock. What has been waiting for a worker is to be tried again.
  void NoteArrival() { is_due_ = true; }

  // Takes the lock if anything is due.
  void Retry();

 private:
  void PrepareWaiting(const ClusterView& cluster, Round& round);
  absl::Status PrepareOne(const std::shared_ptr<Query>& query,
                          const std::vector<Addition>& additions, const ClusterView& cluster,
                          Round& round) const;
  void Postpone(Query& query, std::vector<Addition> additions, const absl::Status& reason,
                Round& round);

  const Mover& mover_;
  std::map<QueryId, std::vector<Addition>> waiting_;
  std::atomic<bool> is_due_ = false;
};

}  // namespace nes
