#include "nes-worker/fragment/fragment.h"

#include <optional>
#include <string>
#include <utility>

#include "nes-common/data/batch_codec.h"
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
  dataflow_->Start(std::move(on_end), [this](Thread& thread, const auto& states) {
    estate_ = Collect(plans_, states, thread.arena, std::mem_fn(&SourceFeed::TakeBookmark));
  });
}

// A state may be large, so it is restored on the task queue, at a cut before the first input.
void Fragment::Inherit(const Feeder& feeder, const Plan& origin, Estate& estate) {
  if (feeder.source != nullptr) {
    auto entry = estate.sources.extract(origin.label());
    return feeder.source->ReadFrom(entry ? std::move(entry.mapped())
                                         : Bookmark::AtEnd(*origin.As<plan::Source>()));
  }
  if (feeder.stateful == nullptr) return;
  std::optional<std::string> state;
  if (auto entry = estate.states.extract(origin.label())) state = std::move(entry.mapped());
  dataflow_->Cut([this, stateful = feeder.stateful, state = std::move(state)](
                     Thread& thread, const auto& /*states*/) {
    if (!state) return stateful->RestoreEnded();
    const absl::Status restored = stateful->Restore(*state, thread);
    if (!restored.ok()) dataflow_->Abort(restored);
  });
}

Estate Fragment::CopyEstate(const std::vector<PipelinePlan>& labelled,
                            const std::vector<PipelineState>& states, Arena& arena,
                            std::string& unsent) const {
  feeders_.front().stateful->CopyUnsent(
      arena, [&](const Batch& rows) { EncodeBatch(plans_.front().input, rows, unsent); });
  return Collect(labelled, states, arena, std::mem_fn(&SourceFeed::CopyBookmark));
}

Estate Fragment::Collect(const std::vector<PipelinePlan>& labelled,
                         const std::vector<PipelineState>& states, Arena& arena,
                         absl::FunctionRef<Bookmark(SourceFeed&)> mark) const {
  Estate estate;
  for (size_t index = 0; index < feeders_.size(); ++index) {
    const Feeder& feeder = feeders_[index];
    const std::string& label = labelled[index].origin.label();
    if (label.empty() || states[index].progress.has_ended_for_good()) continue;
    if (feeder.source != nullptr) estate.sources.emplace(label, mark(*feeder.source));
    if (feeder.stateful != nullptr) estate.states[label] = feeder.stateful->Save(arena);
  }
  return estate;
}

void Fragment::Report(proto::Report& report) const {
  ReportOperators(size_, plans_, dataflow_->Survey(), report);
}

}  // namespace nes
