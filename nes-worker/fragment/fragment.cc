#include "nes-worker/fragment/fragment.h"

#include <optional>
#include <string>
#include <utility>

#include "nes-common/quantity.h"
#include "nes-common/status.h"
#include "nes-runtime/journal/paced_committer.h"
#include "nes-worker/durability/crash_point.h"

namespace nes {

absl::StatusOr<std::unique_ptr<Fragment>> Fragment::Open(std::vector<PipelinePlan> plans,
                                                         const Parts& parts) {
  const PipelineBuilder& builder = parts.builder;
  std::unique_ptr<Fragment> fragment(new Fragment(std::move(plans), parts));
  NES_ASSIGN_OR_RETURN(std::vector<Pipeline> pipelines, builder.Build(fragment->plans_));
  NES_ASSIGN_OR_RETURN(Outlets outlets, parts.open_outlets());
  for (size_t index = 0; index < pipelines.size(); ++index) {
    Feed* feed = pipelines[index].feed.get();
    fragment->feeders_.push_back(
        {.source = dynamic_cast<SourceFeed*>(feed),
         .stateful = dynamic_cast<Operator*>(feed),
         .is_inherited = builder.inherited.contains(fragment->plans_[index].origin.label())});
  }
  std::unique_ptr<Committer> committer;
  if (parts.store != nullptr) {
    RestoreAccounts(parts.store->counts(), parts.accounts);
    committer = MakePacedCommitter(
        parts.store->journal(), parts.resources.connectors.io, parts.store->outboxes(),
        std::bind_front(&Fragment::Save, fragment.get()), parts.store->MeasureState());
    if (const uint64_t commits = parts.resources.crash_after; commits > 0)
      committer = CrashAfter(commits, std::move(committer), parts.store->journal());
  }
  fragment->dataflow_ = std::make_shared<Dataflow>(parts.resources.tasks, std::move(pipelines),
                                                   std::move(outlets), std::move(committer),
                                                   parts.resources.memory, parts.accounts.pacer);
  return fragment;
}

void Fragment::SaveBeginning(Transaction& transaction) {
  std::vector<FragmentStore::Input> inputs;
  inputs.reserve(feeders_.size());
  for (const Feeder& feeder : feeders_) inputs.push_back({.source = feeder.source});
  store_->Save(std::move(inputs), {}, transaction);
}

void Fragment::Save(Thread& thread, const std::vector<PipelineState>& states,
                    Transaction& transaction) {
  std::vector<FragmentStore::Input> inputs;
  for (size_t index = 0; index < feeders_.size(); ++index) {
    FragmentStore::Input& input =
        inputs.emplace_back(FragmentStore::Input{.progress = states[index].progress});
    // After a restart a feed repeats its progress in its first task, which may not have run yet.
    if (input.progress == Progress())
      input.progress = store_->ProgressOf(index).value_or(Progress());
    const Feeder& feeder = feeders_[index];
    if (!input.progress.ended) input.source = feeder.source;
    if (feeder.stateful != nullptr)
      input.state = input.progress.ended ? "" : feeder.stateful->Save(thread.arena);
  }
  proto::Report counts;
  ReportAccounts(accounts_, /*own_worker=*/"", counts);
  store_->Save(std::move(inputs), std::move(counts), transaction);
}

void Fragment::Restore(Thread& thread) {
  for (size_t index = 0; index < feeders_.size(); ++index) {
    Operator* stateful = feeders_[index].stateful;
    if (stateful == nullptr) continue;
    if (store_->ProgressOf(index).value_or(Progress()).ended) {
      stateful->RestoreEnded();
      continue;
    }
    const absl::StatusOr<std::optional<std::string>> state = store_->ReadState(index);
    absl::Status status = state.status();
    if (status.ok() && *state) status = stateful->Restore(**state, thread);
    if (!status.ok()) return dataflow_->Abort(status);
  }
}

void Fragment::Start(Estate& estate, std::function<void(absl::Status)> on_end) {
  if (accounts_.stragglers != nullptr) accounts_.stragglers->Start();
  if (store_ != nullptr)
    dataflow_->Cut([this](Thread& thread, const auto& /*states*/) { Restore(thread); });
  for (size_t index = 0; index < feeders_.size(); ++index) {
    if (feeders_[index].is_inherited) Inherit(feeders_[index], plans_[index].origin, estate);
  }
  dataflow_->Start(std::move(on_end), std::bind_front(&Fragment::Bequeath, this));
}

void Fragment::RunOut(const Labels& labels) {
  for (size_t index = 0; index < plans_.size(); ++index) {
    if (labels.contains(plans_[index].origin.label())) dataflow_->RunOut(index);
  }
}

void Fragment::Retire(const std::set<std::string>& workers) {
  for (size_t index = 0; index < plans_.size(); ++index) {
    const auto* receive = plans_[index].origin.As<plan::Receive>();
    if (receive != nullptr && workers.contains(receive->sender)) dataflow_->RunOut(index);
  }
}

// A state may be large, so it is restored on the task queue, at a cut before the first input.
void Fragment::Inherit(const Feeder& feeder, const Plan& origin, Estate& estate) {
  if (feeder.source != nullptr) {
    auto entry = estate.sources.extract(origin.label());
    return feeder.source->ReadFrom(entry ? std::move(entry.mapped())
                                         : Bookmark::AtEnd(*origin.As<plan::Source>()));
  }
  if (feeder.stateful == nullptr) return;
  std::optional<absl::Cord> state;
  if (auto entry = estate.states.extract(origin.label())) state = std::move(entry.mapped());
  dataflow_->Cut([this, stateful = feeder.stateful, state = std::move(state)](
                     Thread& thread, const auto& /*states*/) mutable {
    if (!state) return stateful->RestoreEnded();
    const absl::Status restored = stateful->Restore(state->Flatten(), thread);
    if (!restored.ok()) dataflow_->Abort(restored);
  });
}

void Fragment::Bequeath(Thread& thread, const std::vector<PipelineState>& states) {
  for (size_t index = 0; index < feeders_.size(); ++index) {
    const Feeder& feeder = feeders_[index];
    const std::string& label = plans_[index].origin.label();
    if (label.empty() || states[index].progress.has_ended_for_good()) continue;
    if (feeder.source != nullptr) estate_.sources.emplace(label, feeder.source->TakeBookmark());
    if (feeder.stateful != nullptr) estate_.states[label] = feeder.stateful->Save(thread.arena);
  }
}

void Fragment::Report(proto::Report& report) const {
  const int root = report.operators_size();
  ReportOperators(size_, plans_, dataflow_->Survey(), report);
  report.set_memory_bytes(report.memory_bytes() + dataflow_->MeasureMemory());
  if (store_ == nullptr) return;
  proto::Report::Operator& outlet = *report.mutable_operators(root);
  for (const std::shared_ptr<Outbox>& outbox : store_->outboxes()) {
    outlet.set_spooled_bytes(outlet.spooled_bytes() + outbox->bytes());
    report.set_shed_rows(report.shed_rows() + outbox->shed_rows());
  }
  if (outlet.spooled_bytes() > 0)
    outlet.set_connection(DescribeBytes(static_cast<double>(outlet.spooled_bytes())) + " on disk");
}

}  // namespace nes
