#include "nes-coordinator/moving/relocation.h"

#include <map>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

namespace nes {

Relocation::~Relocation() {
  for (const Member& member : members_) member.query->CancelMove();
}

absl::Status Relocation::Add(const std::shared_ptr<Query>& query, PlannedQuery next) {
  NES_RETURN_IF_ERROR(services_.provide_workers(next));
  return Prepare({.query = query}, std::move(next));
}

absl::Status Relocation::Prepare(Member member, PlannedQuery next) {
  Query& query = *member.query;
  NES_ASSIGN_OR_RETURN(const Query::Standing standing, query.StandingForMove());
  StageUses stages{.is_first = false};
  if (next.may_share_operators()) {
    stages = services_.stages.AssignNext(next.fragments, query.id(), standing.legacy,
                                         standing.labels, heirs_);
  }
  NES_RETURN_IF_ERROR(
      query.PrepareMove(std::move(next), std::move(stages), absl::Now() + kPreparationTime));
  members_.push_back(std::move(member));
  return absl::OkStatus();
}

absl::Status Relocation::AddCompanions() {
  if (members_.empty()) return absl::OkStatus();
  std::map<uint64_t, QueryCatalog::Queries> users;  // By stage.
  for (const std::shared_ptr<Query>& query : services_.queries.Listed()) {
    for (const uint64_t stage : query->StageIds()) users[stage].push_back(query);
  }
  std::set<QueryId> seen;
  for (const Member& member : members_) seen.insert(member.query->id());
  // NOLINTNEXTLINE(modernize-loop-convert): Prepare adds to the members.
  for (size_t next = 0; next < members_.size(); ++next) {
    for (const uint64_t stage : members_[next].query->StageIds()) {
      for (const std::shared_ptr<Query>& user : std::exchange(users[stage], {})) {
        if (!seen.insert(user->id()).second) continue;
        const absl::StatusOr<Query::Standing> standing = user->StandingForMove();
        if (!standing.ok()) continue;
        const absl::Status prepared = Prepare({user, /*is_companion=*/true}, *standing->plan);
        if (prepared.ok() || !user->StandingForMove().ok()) continue;
        return WithContext(prepared,
                           absl::StrCat("For `", user->name(), "`, which shares operators"));
      }
    }
  }
  return absl::OkStatus();
}

// One query's suspension reaches the others through their stages, so all are committed first.
void Relocation::SwitchOver() {
  for (const auto& [query, is_companion] : members_) query->CommitMove(/*counts=*/!is_companion);
  for (const Member& member : std::exchange(members_, {})) member.query->SwitchOver();
}

}  // namespace nes
