#include "nes-sql/binder/worker_binder.h"

#include <utility>

#include "nes-common/tier.h"
#include "nes-rpc/address.h"
#include "nes-sql/binder/setting_binder.h"

namespace nes::sql {
namespace {

OptionDeclaration DownstreamOption() {
  return {.name = "downstream", .summary = "A worker that it can send to. May be repeated."};
}

OptionDeclaration DataOption() {
  return {.name = "data",
          .aliases = {"data_address"},
          .summary = "A HOST:PORT for its rows. Only shown: they go to its `--listen` address."};
}

}  // namespace

std::vector<OptionDeclaration> WorkerOptions() {
  return {
      {.name = "tier",
       .kind = OptionKind::kChoice,
       .choices = TierNames(),
       .summary = "Its level. Default: fog if it has a downstream worker, else cloud."},
      DownstreamOption(),
      DataOption(),
      {.name = "capacity",
       .kind = OptionKind::kCount,
       .aliases = {"max_operators"},
       .summary = "How many operators it can hold. Only shown: placement does not use it yet."},
  };
}

absl::StatusOr<WorkerDescription> BindWorker(const CreateWorker& create,
                                             absl::Span<const std::string> workers) {
  NES_RETURN_IF_ERROR(
      At(create.name.location, CheckPlainName(create.name.name.spelling, "worker")));
  WorkerDescription description;
  std::vector<Setting> single;
  for (const Setting& setting : create.settings) {
    if (Sets(setting, DataOption()) && setting.value) {
      NES_RETURN_IF_ERROR(At(setting.value_location, Address::Parse(*setting.value).status()));
    }
    if (!Sets(setting, DownstreamOption())) {
      single.push_back(setting);
      continue;
    }
    NES_ASSIGN_OR_RETURN(auto values, BindSettings({setting}, WorkerOptions(), {"WORKER"}));
    NES_RETURN_IF_ERROR(CheckWorkerIsKnown(values["downstream"], setting.value_location, workers));
    description.downstream.push_back(values["downstream"]);
  }
  NES_ASSIGN_OR_RETURN(auto values, BindSettings(single, WorkerOptions(), {"WORKER"}));
  NES_ASSIGN_OR_RETURN(const Options options, Options::Make(WorkerOptions(), std::move(values)));
  if (options.Has("tier")) description.tier = options.GetText("tier");
  if (options.Has("data")) description.data_address = options.GetText("data");
  if (options.Has("capacity")) description.capacity = options.GetCount("capacity");
  return description;
}

}  // namespace nes::sql
