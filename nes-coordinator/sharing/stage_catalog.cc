#include "nes-coordinator/sharing/stage_catalog.h"

#include "absl/strings/str_cat.h"

namespace nes {
namespace {

using Record = std::shared_ptr<StageRecord>;

Record Find(const StageCatalog::Index& index, const std::string& key,
            absl::FunctionRef<bool(const StageRecord&)> suits) {
  for (auto [entry, end] = index.equal_range(key); entry != end; ++entry) {
    if (Record stage = entry->second.lock(); stage != nullptr && suits(*stage)) return stage;
  }
  return nullptr;
}

}  // namespace

StageUses StageCatalog::Assign(const std::vector<Plan>& fragments) {
  const auto is_open = [](const StageRecord& stage) {
    return !stage.is_closed && (stage.has_started || !stage.inherits);
  };
  StageUses uses;
  const auto provide = [&](const StageSite& site, const std::string& key) {
    Record stage = Find(stages_, key, is_open);
    if (stage == nullptr) return Create(key);
    if (stage->has_started && site.is_operator())
      uses.legacy.whole_from.emplace(site.window, kStartOfTime);
    return stage;
  };
  Fill(fragments, provide, uses);
  return uses;
}

StageUses StageCatalog::AssignNext(const std::vector<Plan>& fragments, QueryId query,
                                   const StageUses::Legacy& legacy,
                                   const std::set<std::string>& earlier, Index& move) {
  const auto heritage_of = [&](const std::string& label) {
    if (legacy.holders.contains(label)) return legacy.holders.at(label);
    return earlier.contains(label) ? absl::StrCat(label, " of ", query) : std::string();
  };
  const auto provide = [&](const StageSite& site, const std::string& key) {
    std::string heir = key;
    for (const std::string& label : site.labels) absl::StrAppend(&heir, " ", heritage_of(label));
    Record stage = Find(move, heir, [](const StageRecord& known) { return !known.is_closed; });
    if (stage != nullptr) return stage;
    stage = Create(key);
    stage->inherits = true;
    move.emplace(std::move(heir), stage);
    return stage;
  };
  StageUses uses{.legacy = {.are_shared = legacy.are_shared, .whole_from = legacy.whole_from},
                 .is_first = false};
  Fill(fragments, provide, uses);
  return uses;
}

void StageCatalog::Fill(const std::vector<Plan>& fragments, Provide provide, StageUses& uses) {
  std::erase_if(stages_, [](const auto& entry) { return entry.second.expired(); });
  bool may_ask = true;
  const std::vector<StageSite> sites = FindStageSites(fragments, [&](const Plan& source) {
    const auto [known, is_unknown] = uses.legacy.are_shared.emplace(source.label(), false);
    if (is_unknown) known->second = IsShared(source, may_ask);
    return known->second;
  });
  const uint64_t first_new = next_id_;
  std::vector<Record> stages;
  for (const StageSite& site : sites) {
    std::string key;
    for (const size_t input : site.inputs)
      absl::StrAppend(&key, stages[input]->id, ".", sites[input].channel, " ");
    Record stage = site.sender ? stages[*site.sender] : provide(site, key + site.Fingerprint());
    for (size_t place = 0; place < site.labels.size(); ++place)
      uses.legacy.holders[site.labels[place]] = absl::StrCat(stage->id, ".", place);
    uses.by_worker[site.worker].push_back({site, stage, /*is_new=*/stage->id >= first_new});
    stages.push_back(std::move(stage));
  }
}

// Only a worker can tell a pipe from a file. A query over thousands of files asks just once.
bool StageCatalog::IsShared(const Plan& source, bool& may_ask) const {
  const plan::Source& read = *source.As<plan::Source>();
  if (GetConnector(Direction::kSource, read.connector.type).value()->is_always_shared) return true;
  if (!may_ask) return false;
  const absl::StatusOr<Inspection> answer =
      ask_(source.worker(), {.connector = read.connector, .schema = read.schema});
  may_ask = answer.ok() && answer->parts.front().is_shared;
  return may_ask;
}

Record StageCatalog::Create(const std::string& key) {
  auto stage = std::make_shared<StageRecord>();
  stage->id = next_id_++;
  stages_.emplace(key, stage);
  return stage;
}

}  // namespace nes
