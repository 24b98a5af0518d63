#include "nes-coordinator/moving/mover.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

#include "nes-common/suggestion.h"
#include "nes-coordinator/moving/relocation.h"

namespace nes {

absl::StatusOr<PlannedQuery> Mover::Plan(const Query& query, Revision revision,
                                         const ClusterView& cluster) const {
  NES_ASSIGN_OR_RETURN(Query::Standing standing, query.StandingForMove());
  if (query.is_durable()) {
    return absl::FailedPreconditionError(
        "A durable query cannot be placed anew in this version. Stop it, and submit it again.");
  }
  if (standing.plan->uses_engine()) {
    return absl::FailedPreconditionError(
        "A query on another engine cannot be placed anew. Stop it, and submit it again.");
  }
  revision.spent.merge(standing.spent);
  return Revise(*standing.plan, revision, cluster, services_.ask);
}

std::vector<absl::Status> Mover::Move(const std::vector<Order>& orders) const {
  std::vector<absl::Status> outcomes;
  {
    const std::scoped_lock lock(services_.planning);
    const ClusterView cluster = services_.view();
    Relocation relocation(services_);
    for (const auto& [query, revision] : orders) {
      const absl::StatusOr<PlannedQuery> next = Plan(*query, revision, cluster);
      outcomes.push_back(next.ok() ? relocation.Add(query, *next) : next.status());
    }
    const absl::Status completed = relocation.AddCompanions();
    for (absl::Status& outcome : outcomes) outcome.Update(completed);
    if (completed.ok()) relocation.SwitchOver();
  }
  const absl::Time deadline = absl::Now() + kMovingTime;
  for (size_t index = 0; index < orders.size(); ++index) {
    if (outcomes[index].ok()) outcomes[index] = orders[index].query->AwaitMove(deadline);
  }
  return outcomes;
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
