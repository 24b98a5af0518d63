#include "nes-coordinator/moving/mover.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

#include "nes-common/suggestion.h"

namespace nes {

absl::StatusOr<PlannedQuery> Mover::Plan(const Query& query, Revision revision,
                                         const ClusterView& cluster) const {
  NES_ASSIGN_OR_RETURN(Query::Standing standing, query.StandingForMove());
  revision.spent.merge(standing.spent);
  return Revise(*standing.plan, revision, cluster, services_.ask);
}

absl::Status Mover::Prepare(Query& query, PlannedQuery next) const {
  NES_RETURN_IF_ERROR(services_.provide_workers(next));
  return query.PrepareMove(std::move(next), absl::Now() + kPreparationTime);
}

absl::Status Mover::Move(Query& query, const Revision& revision) const {
  {
    const std::scoped_lock lock(services_.planning);
    NES_ASSIGN_OR_RETURN(PlannedQuery next, Plan(query, revision, services_.view()));
    NES_RETURN_IF_ERROR(Prepare(query, std::move(next)));
    query.SwitchOver();
  }
  return query.AwaitMove(absl::Now() + kMovingTime);
}

absl::Status CheckWorkerName(const std::string& name, const ClusterView& cluster) {
  std::vector<std::string> names;
  for (const auto& [known, worker] : MergeWorkers(cluster.catalog, cluster)) {
    if (known == name) return absl::OkStatus();
    names.push_back(known);
  }
  return absl::NotFoundError(
      absl::StrCat("There is no worker ", Excerpt(name), ".", Suggest(name, names)));
}

}  // namespace nes
