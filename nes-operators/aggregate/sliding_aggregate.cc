#include "nes-operators/aggregate/sliding_aggregate.h"

#include <deque>
#include <utility>
#include <vector>

#include "nes-operators/aggregate/table_queue.h"
#include "nes-operators/windows/window_sweep.h"

namespace nes {
namespace {

class SlidingAggregate final : public SlicedAggregate {
 public:
  SlidingAggregate(const Aggregate& aggregate, std::unique_ptr<const Combiner> combiner,
                   const OperatorContext& context)
      : SlicedAggregate(aggregate, std::move(combiner), context),
        queue_(tables()),
        sweep_(aggregate.window) {}

 private:
  struct Closed {
    Period window;
    TableQueue::Total total;
  };

  Outlook Look(const Input& input) override {
    store().Collect(sealed_);
    const Bound bound = aggregate().promises;
    const std::optional<Period> next = NextWindow(input.time);
    return {.watermark = next ? BoundOf(*next, bound) : window().FirstOpenBound(input.time, bound),
            .owes_rows = next.has_value(),
            .holds_rows = !store().empty() || !sealed_.empty() || !queue_.empty()};
  }

  // Only the queue needs a thread to itself. The greater part of the work comes after that.
  std::optional<Work> NextWork(const Input& input) override {
    const auto closed = std::make_shared<std::vector<Closed>>();
    return Work{.run =
                    [this, closed, time = input.time](Thread& thread, Task::Pipeline /*pipeline*/) {
                      return CloseWindows(time, thread.arena, *closed);
                    },
                .is_exclusive = true,
                .sequel =
                    [this, closed](Thread& thread, Task::Pipeline pipeline) {
                      return EmitWindows(*closed, thread.arena, pipeline);
                    }};
  }

  void SaveContent(StateWriter& writer) const override {
    sweep_.Save(writer);
    SlicedAggregate::SaveContent(writer);
  }

  void RestoreContent(StateReader& reader, Thread& thread) override {
    sweep_.Restore(reader);
    SlicedAggregate::RestoreContent(reader, thread);
  }

  void SaveSealed(StateWriter& writer) const override {
    for (size_t index = 0; index < queue_.size(); ++index) {
      SaveSlice(starts_[index], queue_[index], writer);
    }
    for (const auto& [start, parts] : sealed_) {
      for (const auto& part : parts) SaveSlice(start, *part->Pack(writer.arena()), writer);
    }
  }

  std::optional<Period> NextWindow(Ticks time) const {
    if (!queue_.empty()) return sweep_.Next(starts_.front(), time);
    return sealed_.empty() ? std::nullopt : sweep_.Next(sealed_.begin()->first, time);
  }

  absl::Status CloseWindows(Ticks time, Arena& arena, std::vector<Closed>& closed) {
    for (size_t groups = 0; groups < kGroupsPerTask;) {
      const std::optional<Period> next = NextWindow(time);
      if (!next) break;
      NES_RETURN_IF_ERROR(EnqueueBefore(next->end, arena));
      NES_ASSIGN_OR_RETURN(TableQueue::Total total, queue_.MakeTotal(arena));
      groups += total.fewest_groups();
      closed.push_back({*next, std::move(total)});
      DequeueBefore(sweep_.Pass(*next));
    }
    return absl::OkStatus();
  }

  absl::Status EmitWindows(const std::vector<Closed>& closed, Arena& arena,
                           Task::Pipeline pipeline) const {
    for (const auto& [window, total] : closed) {
      NES_ASSIGN_OR_RETURN(const auto table, total.Unite(tables(), arena));
      NES_RETURN_IF_ERROR(EmitWindow(window, *table, arena, pipeline));
    }
    return absl::OkStatus();
  }

  absl::Status EnqueueBefore(Ticks time, Arena& arena) {
    while (!sealed_.empty() && sealed_.begin()->first < time) {
      auto entry = sealed_.extract(sealed_.begin());
      NES_ASSIGN_OR_RETURN(const auto slice, Unite(std::move(entry.mapped()), arena));
      queue_.Push(slice->Pack(arena));
      starts_.push_back(entry.key());
    }
    return absl::OkStatus();
  }

  void DequeueBefore(Ticks time) {
    for (; !starts_.empty() && starts_.front() < time; starts_.pop_front()) queue_.Pop();
  }

  Slices sealed_;  // Not yet in the queue.
  TableQueue queue_;
  std::deque<Ticks> starts_;  // Of the slices in the queue.
  WindowSweep sweep_;
};

}  // namespace

std::unique_ptr<SlicedAggregate> MakeSlidingAggregate(const Aggregate& aggregate,
                                                      std::unique_ptr<const Combiner> combiner,
                                                      const OperatorContext& context) {
  return std::make_unique<SlidingAggregate>(aggregate, std::move(combiner), context);
}

}  // namespace nes
