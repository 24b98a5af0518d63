#include "nes-coordinator/sharing/stage_uses.h"

#include <algorithm>

#include "absl/types/span.h"

namespace nes {
namespace {

absl::Span<const StageUses::Use> UsesOn(const std::string& worker, const StageUses& uses) {
  const auto found = uses.by_worker.find(worker);
  if (found == uses.by_worker.end()) return {};
  return found->second;
}

}  // namespace

void StageUses::AddTo(const std::string& worker, proto::Prepare& prepare) const {
  for (const auto& [site, stage, is_new] : UsesOn(worker, *this)) {
    proto::Prepare::Stage& added = *prepare.add_stages();
    added.set_entry(site.entry);
    added.set_id(stage->id);
    added.set_channel(site.channel);
    added.set_is_new(is_new);
    added.set_has_starts(site.has_starts());
    added.set_has_states(site.has_states);
  }
}

void StageUses::NotePrepared(const std::string& worker, const proto::Prepared& answer) {
  const std::set<uint64_t> closed(answer.closed_stages().begin(), answer.closed_stages().end());
  for (const auto& [site, stage, is_new] : UsesOn(worker, *this)) {
    if (closed.contains(stage->id)) stage->is_closed = true;
    const auto joined = legacy.whole_from.find(site.window);
    const auto untouched = answer.untouched_from().find(site.entry);
    if (joined != legacy.whole_from.end() && untouched != answer.untouched_from().end())
      joined->second = std::max<Ticks>(joined->second, untouched->second);
  }
}

// After a move, a stage that reads another may be one that earlier queries have too.
proto::Command::Start StageUses::StartFor(const std::string& worker) const {
  proto::Command::Start start;
  for (const auto& [site, stage, is_new] : UsesOn(worker, *this)) {
    const auto joined = legacy.whole_from.find(site.window);
    if (joined != legacy.whole_from.end() && site.has_starts() && (is_first || !site.feeds_stage))
      (*start.mutable_whole_from())[site.entry] = joined->second;
  }
  return start;
}

void StageUses::Mark(std::atomic<bool> StageRecord::* flag) const {
  for (const auto& [worker, uses] : by_worker) {
    for (const Use& use : uses) (*use.stage).*flag = true;
  }
}

std::set<uint64_t> StageUses::Ids(const std::string& worker) const {
  std::set<uint64_t> ids;
  for (const auto& [host, uses] : by_worker) {
    if (!worker.empty() && host != worker) continue;
    for (const Use& use : uses) ids.insert(use.stage->id);
  }
  return ids;
}

}  // namespace nes
