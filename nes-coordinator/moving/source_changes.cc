#include "nes-coordinator/moving/source_changes.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"

namespace nes {
namespace {

std::vector<Addition> ListAdded(const Catalog& before, const Catalog& after) {
  std::vector<Addition> added;
  for (const LogicalSource& logical : after.sources) {
    for (const PhysicalSource& physical : logical.physical_sources) {
      if (physical.id > before.last_physical_source_id) added.push_back({logical.id, physical});
    }
  }
  return added;
}

// Not those that have gone with their logical source, which its queries outlive.
std::set<uint64_t> ListDropped(const Catalog& before, const Catalog& after) {
  std::set<uint64_t> dropped;
  for (const LogicalSource& old : before.sources) {
    const auto kept = std::ranges::find(after.sources, old.id, &LogicalSource::id);
    if (kept == after.sources.end()) continue;
    for (const PhysicalSource& physical : old.physical_sources) dropped.insert(physical.id);
    for (const PhysicalSource& physical : kept->physical_sources) dropped.erase(physical.id);
  }
  return dropped;
}

// A query from before a restart has no recipe.
bool Reads(const PlannedQuery& plan, uint64_t logical_id, const Catalog& catalog) {
  if (plan.recipe != nullptr) return plan.recipe->Reads(logical_id);
  const auto logical = std::ranges::find(catalog.sources, logical_id, &LogicalSource::id);
  return logical != catalog.sources.end() &&
         std::ranges::any_of(plan.Sources(), [&](const Plan& source) {
           return std::ranges::count(logical->physical_sources,
                                     source.As<plan::Source>()->physical_id,
                                     &PhysicalSource::id) > 0;
         });
}

// Their tags may not pass its filter.
bool ReadsAny(const PlannedQuery& plan, const std::vector<Addition>& additions) {
  std::set<uint64_t> read;
  for (const Plan& source : plan.Sources()) read.insert(source.As<plan::Source>()->physical_id);
  return std::ranges::any_of(additions,
                             [&](const Addition& added) { return read.contains(added.source.id); });
}

std::string DescribeRefusal(const Query& query, const std::vector<Addition>& additions,
                            const absl::Status& reason) {
  const auto append_id = [](std::string* text, const Addition& added) {
    absl::StrAppend(text, added.source.id);
  };
  return absl::StrFormat("Query `%s` runs on without physical source %s for now. %s", query.name(),
                         absl::StrJoin(additions, " and ", append_id), reason.message());
}

}  // namespace

SourceChanges::Round SourceChanges::Prepare(const Catalog& before, const ClusterView& after,
                                            const QueryCatalog::Queries& queries) {
  Round round{.dropped = ListDropped(before, after.catalog)};
  const std::vector<Addition> added = ListAdded(before, after.catalog);
  if (added.empty() && round.dropped.empty() && before.workers == after.catalog.workers)
    return round;
  for (const std::shared_ptr<Query>& query : queries) {
    for (const Addition& addition : added) {
      if (Reads(*query->plan(), addition.logical_id, before))
        waiting_[query->id()].push_back(addition);
    }
  }
  for (auto& [id, additions] : waiting_) {
    std::erase_if(additions,
                  [&](const auto& one) { return round.dropped.contains(one.source.id); });
  }
  PrepareWaiting(after, round);
  return round;
}

void SourceChanges::PrepareWaiting(const ClusterView& cluster, Round& round) {
  round.relocation = std::make_unique<Relocation>(mover_.services());
  const auto waiting = std::exchange(waiting_, {});
  for (const auto& [id, additions] : waiting) {
    const std::shared_ptr<Query> query = mover_.services().queries.Find(id);
    if (query == nullptr) continue;
    query->SetRemark("");
    if (!additions.empty())
      Postpone(*query, additions, PrepareOne(query, additions, cluster, round), round);
  }
  const absl::Status completed = round.relocation->AddCompanions();
  if (completed.ok()) return;
  round.relocation.reset();
  for (const std::shared_ptr<Query>& query : std::exchange(round.moving, {}))
    Postpone(*query, waiting.at(query->id()), completed, round);
}

absl::Status SourceChanges::PrepareOne(const std::shared_ptr<Query>& query,
                                       const std::vector<Addition>& additions,
                                       const ClusterView& cluster, Round& round) const {
  NES_ASSIGN_OR_RETURN(PlannedQuery next, mover_.Plan(*query, {.additions = additions}, cluster));
  if (!ReadsAny(next, additions)) return absl::OkStatus();
  NES_RETURN_IF_ERROR(round.relocation->Add(query, std::move(next)));
  round.moving.push_back(query);
  return absl::OkStatus();
}

void SourceChanges::Postpone(Query& query, std::vector<Addition> additions,
                             const absl::Status& reason, Round& round) {
  if (reason.ok() || query.has_ended()) return;
  if (absl::IsAborted(reason)) is_due_ = true;
  query.SetRemark(round.notes.emplace_back(DescribeRefusal(query, additions, reason)));
  waiting_[query.id()] = std::move(additions);
}

// Sources join first, so that a script can replace a query's only one.
void SourceChanges::Carry(Round& round, const QueryCatalog::Queries& queries) {
  if (round.relocation != nullptr) std::exchange(round.relocation, nullptr)->SwitchOver();
  if (round.dropped.empty()) return;
  for (const std::shared_ptr<Query>& query : queries) {
    query->RunOut([&](const Plan& source) {
      return round.dropped.contains(source.As<plan::Source>()->physical_id);
    });
  }
}

std::vector<std::string> SourceChanges::Await(const Round& round) {
  std::vector<std::string> notes = round.notes;
  const absl::Time deadline = absl::Now() + kMovingTime;
  for (const std::shared_ptr<Query>& query : round.moving) {
    const absl::Status moved = query->AwaitMove(deadline);
    notes.push_back(moved.ok()
                        ? absl::StrCat("Query `", query->name(), "` reads the new source too.")
                        : absl::StrCat("Query `", query->name(), "`: ", moved.message()));
  }
  return notes;
}

void SourceChanges::Retry() {
  if (!is_due_.exchange(false)) return;
  const std::scoped_lock lock(mover_.services().planning);
  if (waiting_.empty()) return;
  Round round;
  PrepareWaiting(mover_.services().view(), round);
  Carry(round, {});
}

}  // namespace nes
