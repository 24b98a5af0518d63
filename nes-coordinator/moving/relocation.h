#pragma once

#include <memory>
#include <vector>

#include "absl/status/status.h"

#include "nes-coordinator/moving/mover.h"

namespace nes {

// One move of any number of queries. A stage can only be suspended for all its users, so those that
// share one with them come along, to the same placement. Queries go on sharing where their next
// plans are alike. Nothing has changed if it is destroyed before SwitchOver.
//
// Hold the planning lock for as long as it lives.
class Relocation {
 public:
  explicit Relocation(const Mover::Services& services) : services_(services) {}
  Relocation(const Relocation&) = delete;
  Relocation& operator=(const Relocation&) = delete;
  ~Relocation();

  // Prepares the query's next generation. After an error, it is not part of the move.
  absl::Status Add(const std::shared_ptr<Query>& query, PlannedQuery next);

  // Prepares the others. After an error, do not switch over.
  absl::Status AddCompanions();

  // The queries that are yet to start must have done so by now.
  void SwitchOver();

 private:
  struct Member {
    std::shared_ptr<Query> query;
    bool is_companion = false;
  };

  absl::Status Prepare(Member member, PlannedQuery next);

  const Mover::Services& services_;
  StageCatalog::Index heirs_;
  std::vector<Member> members_;
};

}  // namespace nes
