#include "nes-operators/ordered/ordered_stage.h"

#include <algorithm>
#include <functional>
#include <mutex>
#include <utility>
#include <vector>

#include "nes-common/status.h"
#include "nes-operators/rows/row_buffer.h"
#include "nes-operators/rows/row_order.h"

namespace nes {
namespace {

constexpr size_t kBatchesPerTask = 8;

// One batch, sorted.
struct SortedRun {
  explicit SortedRun(const Schema& schema) : rows(schema) {}

  RowBuffer rows;
  size_t next = 0;  // The first that has yet to be released.
};

using SortedRuns = std::vector<std::unique_ptr<SortedRun>>;

class OrderedStage final : public TimedOperator {
 public:
  OrderedStage(OrderedInput input, std::unique_ptr<OrderedLogic> logic,
               const OperatorContext& context)
      : TimedOperator(input.window, context),
        input_(std::move(input)),
        order_(input_.schema, {{.column = input_.time_column}, {.column = input_.position_column}}),
        logic_(std::move(logic)),
        released_(input_.schema) {}

  absl::Status Consume(const Batch& batch, Origin /*origin*/, Thread& thread) override {
    Selection timed = SelectTimed(batch, thread.arena);
    CountTimeless(batch.size - timed.size);
    order_.Sort(batch, timed);
    auto run = std::make_unique<SortedRun>(input_.schema);
    run->rows.Append(batch, timed);

    const std::scoped_lock lock(arrivals_mutex_);
    while (run->next < timed.size && TimeOf(*run, run->next) < sealed_until_) ++run->next;
    NoteLate({.schema = input_.schema, .batch = run->rows.batch(), .end = run->next});
    if (run->next < timed.size) arrivals_.push_back(std::move(run));
    return absl::OkStatus();
  }

 private:
  Selection SelectTimed(const Batch& batch, Arena& arena) const {
    const ColumnData& times = batch.columns[input_.time_column];
    const Period range = window().Range();
    Selection timed{.rows = arena.Allocate<uint32_t>(batch.size)};
    for (size_t row = 0; row < batch.size; ++row) {
      if (!times.IsNull(row) && range.Holds(times.As<Ticks>()[row])) timed.rows[timed.size++] = row;
    }
    return timed;
  }

  Ticks TimeOf(const SortedRun& run, size_t row) const {
    return run.rows.batch().columns[input_.time_column].As<Ticks>()[row];
  }

  // The heap has the run with the earliest next row on top.
  auto HeapOrder() const {
    return [this](const std::unique_ptr<SortedRun>& one, const std::unique_ptr<SortedRun>& other) {
      return order_.Precedes(other->rows.batch(), other->next, one->rows.batch(), one->next);
    };
  }

  Ticks NextTime() const { return heap_.empty() ? kEndOfTime : TimeOf(*heap_[0], heap_[0]->next); }

  void Seal(const Input& input) override {
    const std::scoped_lock lock(arrivals_mutex_);
    sealed_until_ = input.time;
  }

  void SaveContent(StateWriter& writer) const override {
    writer.WriteNumber(reached_);
    for (const SortedRuns* runs : {&heap_, &arrivals_}) {
      for (const std::unique_ptr<SortedRun>& run : *runs) {
        writer.BeginEntry();
        writer.WriteRows(input_.schema, run->rows.batch(), run->next);
      }
    }
    writer.EndList();
    logic_->Save(writer);
  }

  void RestoreContent(StateReader& reader, Thread& thread) override {
    reached_ = reader.ReadNumber();
    while (reader.HasEntry()) {
      reader.ReadRows(input_.schema, [&](const Batch& rows) { return Consume(rows, {}, thread); });
    }
    logic_->Restore(reader);
  }

  Outlook Look(const Input& input) override {
    const std::scoped_lock lock(arrivals_mutex_);
    for (std::unique_ptr<SortedRun>& run : std::exchange(arrivals_, {})) {
      heap_.push_back(std::move(run));
      std::ranges::push_heap(heap_, HeapOrder());
    }
    const std::optional<Ticks> due = logic_->Due();
    return {.watermark = reached_ == kEndOfTime ? kEndOfTime
                                                : logic_->Promise(reached_, input.progress.is_live),
            .owes_rows = reached_ < input.time,
            .holds_rows = !heap_.empty() || due,
            .due = due.value_or(kStartOfTime)};
  }

  std::optional<Work> NextWork(const Input& input) override {
    return Work{.run = std::bind_front(&OrderedStage::Release, this, input), .is_exclusive = true};
  }

  absl::Status Release(const Input& input, Thread& thread, Task::Pipeline pipeline) {
    const Emitter output{thread.arena, pipeline};
    for (size_t batches = 0; NextTime() < input.time && batches < kBatchesPerTask; ++batches) {
      released_.Clear();
      while (NextTime() < input.time && released_.size() < kBatchRows)
        ReleaseFromFirstRun(input.time);
      const Arena::Scope scope(thread.arena);
      NES_RETURN_IF_ERROR(logic_->Process(released_.batch(), output));
    }
    reached_ = std::min(NextTime(), input.time);
    if (reached_ != kEndOfTime) return logic_->Pass(reached_, output);
    // Time goes as far as the rows took it, filtered ones too, however the last blocks fell.
    NES_RETURN_IF_ERROR(logic_->Pass(input.progress.last_watermark, output));
    return logic_->Finish(output);
  }

  // Takes rows from it for as long as it stays the first.
  void ReleaseFromFirstRun(Ticks time) {
    std::ranges::pop_heap(heap_, HeapOrder());
    SortedRun& run = *heap_.back();
    const SortedRun* rival = heap_.size() > 1 ? heap_[0].get() : nullptr;
    const auto is_next = [&](size_t row) {
      return TimeOf(run, row) < time &&
             (rival == nullptr ||
              !order_.Precedes(rival->rows.batch(), rival->next, run.rows.batch(), row));
    };
    const size_t limit = std::min(run.rows.size(), run.next + kBatchRows - released_.size());
    size_t end = run.next + 1;
    while (end < limit && is_next(end)) ++end;
    released_.Append(run.rows.batch(), std::exchange(run.next, end), end);
    if (end < run.rows.size()) {
      std::ranges::push_heap(heap_, HeapOrder());
    } else {
      heap_.pop_back();
    }
  }

  const OrderedInput input_;
  const RowOrder order_;

  std::mutex arrivals_mutex_;
  SortedRuns arrivals_;
  Ticks sealed_until_ = kStartOfTime;

  const std::unique_ptr<OrderedLogic> logic_;
  SortedRuns heap_;
  RowBuffer released_;
  Ticks reached_ = kStartOfTime;  // The logic has had all rows before it.
};

}  // namespace

std::unique_ptr<Operator> MakeOrderedStage(OrderedInput input, std::unique_ptr<OrderedLogic> logic,
                                           const OperatorContext& context) {
  return std::make_unique<OrderedStage>(std::move(input), std::move(logic), context);
}

}  // namespace nes
