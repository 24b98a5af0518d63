#include "nes-operators/aggregate/sliding_aggregate.h"

#include <deque>
#include <functional>
#include <utility>

#include "nes-operators/aggregate/table_queue.h"
#include "nes-operators/windows/window_sweep.h"

namespace nes {
namespace {

class SlidingAggregate final : public SlicedAggregate {
 public:
  SlidingAggregate(const Aggregate& aggregate, std::unique_ptr<const Combiner> combiner,
                   const OperatorContext& context)
      : SlicedAggregate(aggregate, std::move(combiner), context), sweep_(aggregate.window) {}

 private:
  Outlook Look(const Input& input) override {
    store().Collect(sealed_);
    const Bound bound = aggregate().promises;
    const std::optional<Period> next = NextWindow(input.time);
    return {.watermark = next ? BoundOf(*next, bound) : window().FirstOpenBound(input.time, bound),
            .owes_rows = next.has_value(),
            .holds_rows = !store().empty() || !sealed_.empty() || !queue_.empty()};
  }

  std::optional<Work> NextWork(const Input& input) override {
    return Work{.run = std::bind_front(&SlidingAggregate::EmitWindows, this, input.time),
                .is_exclusive = true};
  }

  std::optional<Period> NextWindow(Ticks time) const {
    if (!queue_.empty()) return sweep_.Next(starts_.front(), time);
    return sealed_.empty() ? std::nullopt : sweep_.Next(sealed_.begin()->first, time);
  }

  absl::Status EmitWindows(Ticks time, Thread& thread, Task::Pipeline pipeline) {
    for (size_t groups = 0; groups < kGroupsPerTask;) {
      const std::optional<Period> next = NextWindow(time);
      if (!next) break;
      NES_RETURN_IF_ERROR(EnqueueBefore(next->end, thread.arena));
      NES_ASSIGN_OR_RETURN(const GroupTable* total, queue_.Total(thread.arena));
      NES_RETURN_IF_ERROR(Emit({next->start, next->end}, *total, thread.arena, pipeline));
      groups += total->size();
      DequeueBefore(sweep_.Pass(*next));
    }
    return absl::OkStatus();
  }

  absl::Status EnqueueBefore(Ticks time, Arena& arena) {
    while (!sealed_.empty() && sealed_.begin()->first < time) {
      auto entry = sealed_.extract(sealed_.begin());
      NES_ASSIGN_OR_RETURN(auto slice, Unite(std::move(entry.mapped()), arena));
      queue_.Push(std::move(slice));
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
