#include "nes-worker/fragment/fragment.h"

#include <optional>
#include <string>
#include <utility>

#include "nes-common/status.h"
#include "nes-worker/fragment/fragment_report.h"

namespace nes {

absl::StatusOr<std::unique_ptr<Fragment>> Fragment::Open(
    size_t size, std::vector<PipelinePlan> plans, const PipelineBuilder& builder,
    absl::FunctionRef<absl::StatusOr<Outlets>()> open_outlets, TaskQueue& tasks) {
  std::unique_ptr<Fragment> fragment(new Fragment(size, std::move(plans)));
  NES_ASSIGN_OR_RETURN(std::vector<Pipeline> pipelines, builder.Build(fragment->plans_));
  NES_ASSIGN_OR_RETURN(Outlets outlets, open_outlets());
  for (size_t index = 0; index < pipelines.size(); ++index) {
    Feed* feed = pipelines[index].feed.get();
    fragment->feeders_.push_back(
        {.source = dynamic_cast<SourceFeed*>(feed),
         .stateful = dynamic_cast<Operator*>(feed),
         .is_inherited = builder.inherited.contains(fragment->plans_[index].origin.label())});
  }
  fragment->dataflow_ = std::make_shared<Dataflow>(tasks, std::move(pipelines), std::move(outlets));
  return fragment;
}

void Fragment::Start(Estate& estate, std::function<void(absl::Status)> on_end) {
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
  ReportOperators(size_, plans_, dataflow_->Survey(), report);
}

}  // namespace nes
