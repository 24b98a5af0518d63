#include "nes-sql/binder/worker_binder.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

#include "nes-common/suggestion.h"
#include "nes-common/tier.h"
#include "nes-rpc/address.h"
#include "nes-sql/binder/setting_binder.h"

namespace nes::sql {
namespace {

OptionDeclaration DownstreamOption() {
  return {.name = "downstream",
          .summary = "A worker that it dials. Rows travel both ways. May be repeated."};
}

OptionDeclaration DataOption() {
  return {.name = "data",
          .aliases = {"data_address"},
          .summary = "A HOST:PORT for its rows. Only shown: they go to its `--listen` address."};
}

// As in latency.cloud = '20 MS'.
bool IsOfOneLink(const Setting& setting) {
  return setting.group && IsTraitOfLinks(absl::AsciiStrToLower(setting.group->name.spelling));
}

absl::Status AddTraitOfLink(const Setting& setting, WorkerDescription& description) {
  const auto& [downstream, location] = setting.key;
  if (std::ranges::count(description.downstream, downstream.spelling) == 0) {
    return ErrorAt(location, "This statement declares no link to %s. Add downstream = %s.",
                   Excerpt(downstream.spelling), Excerpt(downstream.spelling));
  }
  const Setting plain{
      .key = *setting.group, .value = setting.value, .value_location = setting.value_location};
  NES_ASSIGN_OR_RETURN(const auto values, BindSettings({plain}, TraitOptions(), {}));
  for (const auto& [trait, value] : values) {
    if (description.traits.emplace(TraitOfLink(trait, downstream.spelling), value).second) continue;
    return ErrorAt(location, "This link's %s is set twice. Remove one.", trait);
  }
  return absl::OkStatus();
}

}  // namespace

std::vector<OptionDeclaration> WorkerOptions() {
  std::vector<OptionDeclaration> options = {
      {.name = "tier",
       .kind = OptionKind::kChoice,
       .choices = TierNames(),
       .summary = "Its level. Default: fog if it has a downstream worker, else cloud."},
      DownstreamOption(),
      DataOption(),
  };
  std::ranges::move(TraitOptions(), std::back_inserter(options));
  return options;
}

absl::StatusOr<WorkerDescription> BindWorker(const CreateWorker& create,
                                             absl::Span<const std::string> workers) {
  NES_RETURN_IF_ERROR(
      At(create.name.location, CheckPlainName(create.name.name.spelling, "worker")));
  WorkerDescription description;
  std::vector<Setting> single;
  for (const Setting& setting : create.settings) {
    if (IsOfOneLink(setting)) continue;
    if (Sets(setting, DataOption()) && setting.value) {
      NES_RETURN_IF_ERROR(At(setting.value_location, Address::Parse(*setting.value).status()));
    }
    if (!Sets(setting, DownstreamOption())) {
      single.push_back(setting);
      continue;
    }
    NES_ASSIGN_OR_RETURN(auto values, BindSettings({setting}, WorkerOptions(), {"WORKER"}));
    if (absl::StrContains(values["downstream"], ',')) {
      return ErrorAt(setting.value_location,
                     "`downstream` names one worker. Repeat the setting for each further one.");
    }
    NES_RETURN_IF_ERROR(CheckWorkerIsKnown(values["downstream"], setting.value_location, workers));
    description.downstream.push_back(values["downstream"]);
  }
  NES_ASSIGN_OR_RETURN(auto values, BindSettings(single, WorkerOptions(), {"WORKER"}));
  if (auto tier = values.extract("tier")) description.tier = tier.mapped();
  if (auto data = values.extract("data")) description.data_address = data.mapped();
  description.traits = std::move(values);
  for (const Setting& setting : create.settings) {
    if (IsOfOneLink(setting)) NES_RETURN_IF_ERROR(AddTraitOfLink(setting, description));
  }
  return description;
}

}  // namespace nes::sql
