#include "nes-coordinator/moving/drain.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

namespace nes {
namespace {

// Otherwise its work there ends with its own sources.
bool ReceivesOn(const std::string& worker, const PlannedQuery& query) {
  bool receives = false;
  for (const Plan& fragment : query.fragments) {
    fragment.ForEach([&](const Plan& step) {
      const auto* receive = step.As<plan::Receive>();
      if (receive != nullptr && step.worker() == worker && receive->sender != worker)
        receives = true;
    });
  }
  return receives;
}

absl::Status StillThere(const std::string& worker, const Query& query) {
  return absl::DeadlineExceededError(absl::StrFormat(
      "Query `%s` is still on `%s`, waiting for its sink to take rows. Drain the worker again, or "
      "stop the query.",
      query.name(), worker));
}

}  // namespace

absl::StatusOr<proto::Drained> Drains::Drain(const std::string& worker) {
  NES_ASSIGN_OR_RETURN(const QueryCatalog::Queries queries, Begin(worker));
  NES_RETURN_IF_ERROR(Vacate(worker, queries));
  proto::Drained drained;
  for (const std::shared_ptr<Query>& query : queries) drained.add_queries(query->name());
  return drained;
}

absl::StatusOr<QueryCatalog::Queries> Drains::Begin(const std::string& worker) {
  const std::scoped_lock planning(mover_.services().planning);
  ClusterView without = mover_.services().view();
  NES_RETURN_IF_ERROR(CheckWorkerName(worker, without));
  without.drained.insert(worker);
  QueryCatalog::Queries queries = mover_.services().queries.Listed();
  std::erase_if(queries, [&](const auto& query) {
    return query->AwaitLeaving(worker, absl::InfinitePast());
  });
  for (const std::shared_ptr<Query>& query : queries) {
    NES_RETURN_IF_ERROR(
        WithContext(CheckDispensable(worker, *query, without),
                    absl::StrCat("Query `", query->name(), "` needs `", worker, "`")));
  }
  for (const std::shared_ptr<Query>& query : queries) {
    query->RunOut([&](const Plan& source) { return source.worker() == worker; });
  }
  const std::scoped_lock lock(mutex_);
  drained_.insert(worker);
  return queries;
}

absl::Status Drains::CheckDispensable(const std::string& worker, const Query& query,
                                      const ClusterView& without) const {
  const absl::StatusOr<Query::Standing> standing = query.StandingForMove();
  if (!standing.ok()) return absl::OkStatus();  // It is ending.
  const PlannedQuery& plan = *standing->plan;
  if (plan.fragments.back().worker() == worker) {
    return absl::FailedPreconditionError(
        "Its sink is there, and a sink cannot move. Stop the query first.");
  }
  if (!ReceivesOn(worker, plan)) return absl::OkStatus();
  Revision revision;
  for (const Plan& source : plan.Sources()) {
    if (source.worker() == worker) revision.spent.insert(source.label());
  }
  return mover_.Plan(query, std::move(revision), without).status();
}

absl::Status Drains::Vacate(const std::string& worker, const QueryCatalog::Queries& queries) const {
  const absl::Time deadline = absl::Now() + kMovingTime;
  absl::Status status;
  std::vector<Mover::Order> orders;
  for (const std::shared_ptr<Query>& query : queries) {
    if (!query->AwaitRunOut(deadline)) {
      status.Update(StillThere(worker, *query));
    } else if (!query->AwaitLeaving(worker, absl::InfinitePast()) &&
               ReceivesOn(worker, *query->plan())) {
      orders.push_back({.query = query});
    }
  }
  const std::vector<absl::Status> outcomes = mover_.Move(orders);
  for (size_t index = 0; index < orders.size(); ++index) {
    const Query& query = *orders[index].query;
    // A query that has ended instead has left all the same.
    if (!query.StandingForMove().ok()) continue;
    status.Update(
        WithContext(outcomes[index], absl::StrCat("Query `", query.name(), "` has not moved")));
  }
  for (const std::shared_ptr<Query>& query : queries) {
    if (status.ok() && !query->AwaitLeaving(worker, deadline)) status = StillThere(worker, *query);
  }
  return status;
}

void Drains::Undo(const std::string& worker) {
  const std::scoped_lock lock(mutex_);
  drained_.erase(worker);
}

std::set<std::string> Drains::drained() const {
  const std::scoped_lock lock(mutex_);
  return drained_;
}

}  // namespace nes
