#include "nes-coordinator/moving/drain.h"

#include <utility>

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
  const absl::Time deadline = absl::Now() + kMovingTime;
  proto::Drained drained;
  absl::Status status;
  for (const std::shared_ptr<Query>& query : queries) {
    status.Update(Vacate(worker, *query, deadline));
    drained.add_queries(query->name());
  }
  NES_RETURN_IF_ERROR(status);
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
  if (absl::IsFailedPrecondition(standing.status())) return absl::OkStatus();  // It is ending.
  NES_RETURN_IF_ERROR(standing.status());
  const PlannedQuery& plan = *standing->plan;
  if (plan.fragments.back().worker() == worker) {
    return absl::FailedPreconditionError(
        "Its sink is there, and a sink cannot move. Stop the query first.");
  }
  if (!ReceivesOn(worker, plan)) return absl::OkStatus();
  Revision revision;
  plan.whole->ForEach([&](const Plan& step) {
    if (step.inputs().empty() && step.worker() == worker) revision.spent.insert(step.label());
  });
  return mover_.Plan(query, std::move(revision), without).status();
}

absl::Status Drains::Vacate(const std::string& worker, Query& query, absl::Time deadline) const {
  if (!query.AwaitRunOut(deadline)) return StillThere(worker, query);
  const bool has_left = query.AwaitLeaving(worker, absl::InfinitePast());
  if (!has_left && ReceivesOn(worker, *query.plan())) {
    const absl::Status moved = mover_.Move(query, {});
    // A query that has ended instead has left all the same.
    if (!moved.ok() && !absl::IsFailedPrecondition(query.StandingForMove().status()))
      return WithContext(moved, absl::StrCat("Query `", query.name(), "` has not moved"));
  }
  return query.AwaitLeaving(worker, deadline) ? absl::OkStatus() : StillThere(worker, query);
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
