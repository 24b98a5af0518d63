#include "nes-operators/aggregate/tumbling_aggregate.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "nes-operators/aggregate/report_timer.h"
#include "nes-operators/rows/row_buffer.h"
#include "nes-operators/windows/window_sweep.h"

namespace nes {
namespace {

class TumblingAggregate final : public SlicedAggregate {
 public:
  TumblingAggregate(const Aggregate& aggregate, std::unique_ptr<const Combiner> combiner,
                    const OperatorContext& context)
      : SlicedAggregate(aggregate, std::move(combiner), context),
        lacks_its_group_(aggregate.IsOneGroup() && !aggregate.writes_states) {
    if (is_partial() && aggregate.early_interval)
      timer_.emplace(*context.io, *aggregate.early_interval);
  }

 private:
  void OnStart(const Wake& wake) override {
    if (timer_) timer_->Start(wake);
  }

  bool OwesFlush() { return timer_ && timer_->is_due() && !store().empty(); }

  bool is_partial() const { return aggregate().writes_states; }

  // The final half does not wait for an idle worker, so that must not keep anything back. Nor does
  // a suspended one, which leaves only the final half with a state to hand over.
  void Seal(const Input& input) override {
    store().Seal(is_partial() ? input.progress.watermark : input.time);
    const bool lets_go = input.progress.silence || input.progress.has_ended_for_now();
    if (is_partial() && lets_go) store().Flush();
    if (timer_) timer_->NoteRows();
  }

  Outlook Look(const Input& input) override {
    store().Collect(sealed_);
    lacks_its_group_ = lacks_its_group_ && sealed_.empty();
    Outlook outlook{.watermark = PromiseAfter(input),
                    .owes_rows = !sealed_.empty() || OwesFlush(),
                    .holds_rows = !store().empty(),
                    .runs_on = !is_partial(),
                    .whole_from = is_partial() ? whole_from() : kStartOfTime};
    if (!sealed_.empty()) {
      outlook.watermark = std::min(outlook.watermark, PromiseBefore(sealed_.begin()->first));
    } else if (lacks_its_group_ && input.time == kEndOfTime) {
      outlook = {.owes_rows = true};
    }
    return outlook;
  }

  Ticks PromiseAfter(const Input& input) const {
    if (!is_partial()) return window().FirstOpenBound(input.time, aggregate().promises);
    // Rounded, it changes only when a window closes, which spares the link a frame for each row.
    const Ticks watermark = input.progress.watermark;
    return input.progress.silence ? watermark : window().FirstOpenTime(watermark);
  }

  Ticks PromiseBefore(Ticks slice) const {
    if (window().is_whole()) return kStartOfTime;
    return is_partial() ? slice : BoundOf(window().FirstEndingAfter(slice), aggregate().promises);
  }

  std::optional<Work> NextWork(const Input& /*input*/) override {
    if (std::exchange(lacks_its_group_, false)) {
      return Work{std::bind_front(&TumblingAggregate::EmitEmptyGroup, this)};
    }
    // It is exclusive, or the watermark could pass slices that are neither open nor sealed.
    if (sealed_.empty()) return Work{std::bind_front(&TumblingAggregate::Flush, this), true};
    Slices taken;
    for (size_t groups = 0; !sealed_.empty() && groups < kGroupsPerTask;) {
      for (const auto& table : sealed_.begin()->second) groups += table->size();
      taken.insert(sealed_.extract(sealed_.begin()));
    }
    return Work{[this, taken = std::move(taken)](Thread& thread, Task::Pipeline pipeline) mutable {
      return EmitSlices(taken, thread.arena, pipeline);
    }};
  }

  absl::Status Flush(Thread& /*thread*/, Task::Pipeline /*pipeline*/) {
    timer_->NoteReport();
    store().Flush();
    return absl::OkStatus();
  }

  absl::Status EmitSlices(Slices& slices, Arena& arena, Task::Pipeline pipeline) const {
    for (auto& [start, parts] : slices) {
      NES_ASSIGN_OR_RETURN(const auto table, Unite(std::move(parts), arena));
      const Period slice{start, window().SliceOf(start).end};
      NES_RETURN_IF_ERROR(is_partial() ? Emit({start}, *table, arena, pipeline)
                                       : EmitWindow(slice, *table, arena, pipeline));
    }
    return absl::OkStatus();
  }

  // A state that can be NULL is, and any other is all zeros.
  absl::Status EmitEmptyGroup(Thread& thread, Task::Pipeline pipeline) const {
    const Schema schema = aggregate().ClosedSchema();
    const Batch batch = AllocateColumnList(schema.size(), 1, thread.arena);
    std::ranges::transform(schema, batch.columns.begin(), [&](const Column& column) {
      return (column.nullable ? NullColumn : ZeroColumn)(column, 1, thread.arena);
    });
    Rows rows = Rows::Of(batch, thread.arena);
    return pipeline(rows);
  }

  Slices sealed_;
  bool lacks_its_group_;
  std::optional<ReportTimer> timer_;  // For a partial one whose final half reports early.
};

}  // namespace

std::unique_ptr<SlicedAggregate> MakeTumblingAggregate(const Aggregate& aggregate,
                                                       std::unique_ptr<const Combiner> combiner,
                                                       const OperatorContext& context) {
  return std::make_unique<TumblingAggregate>(aggregate, std::move(combiner), context);
}

}  // namespace nes
