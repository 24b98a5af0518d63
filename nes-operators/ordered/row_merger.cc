#include "nes-operators/ordered/row_merger.h"

#include <algorithm>

namespace nes {

// One batch, sorted.
struct RowMerger::SortedRun {
  explicit SortedRun(const Schema& schema) : rows(schema) {}

  RowBuffer rows;
  size_t next = 0;  // The first that has yet to be released.
};

RowMerger::RowMerger(OrderedInput input)
    : input_(std::move(input)),
      order_(input_.schema, {{.column = input_.time_column}, {.column = input_.position_column}}),
      released_(input_.schema) {}

RowMerger::~RowMerger() = default;

size_t RowMerger::Add(const Batch& batch, Arena& arena, OnLate on_late) {
  Selection timed = SelectTimed(batch, arena);
  order_.Sort(batch, timed);
  auto run = std::make_unique<SortedRun>(input_.schema);
  run->rows.Append(batch, timed);

  const std::scoped_lock lock(arrivals_mutex_);
  size_t late = 0;
  while (late < timed.size && TimeOf(*run, late) < sealed_until_) ++late;
  on_late(run->rows.batch(), late);
  if (!input_.keeps_late_rows) run->next = late;
  if (run->next < timed.size) arrivals_.push_back(std::move(run));
  return batch.size - timed.size;
}

Selection RowMerger::SelectTimed(const Batch& batch, Arena& arena) const {
  const ColumnData& times = batch.columns[input_.time_column];
  const Period range = input_.window.Range();
  Selection timed{.rows = arena.Allocate<uint32_t>(batch.size)};
  for (size_t row = 0; row < batch.size; ++row) {
    if (!times.IsNull(row) && range.Holds(times.As<Ticks>()[row])) timed.rows[timed.size++] = row;
  }
  return timed;
}

Ticks RowMerger::TimeOf(const SortedRun& run, size_t row) const {
  return run.rows.batch().columns[input_.time_column].As<Ticks>()[row];
}

// The heap has the run with the earliest next row on top.
auto RowMerger::HeapOrder() const {
  return [this](const std::unique_ptr<SortedRun>& one, const std::unique_ptr<SortedRun>& other) {
    return order_.Precedes(other->rows.batch(), other->next, one->rows.batch(), one->next);
  };
}

void RowMerger::Seal(Ticks time) {
  const std::scoped_lock lock(arrivals_mutex_);
  sealed_until_ = time;
}

void RowMerger::Collect() {
  const std::scoped_lock lock(arrivals_mutex_);
  for (std::unique_ptr<SortedRun>& run : std::exchange(arrivals_, {})) {
    heap_.push_back(std::move(run));
    std::ranges::push_heap(heap_, HeapOrder());
  }
}

Ticks RowMerger::NextTime() const {
  return heap_.empty() ? kEndOfTime : TimeOf(*heap_[0], heap_[0]->next);
}

const Batch& RowMerger::Release(Ticks time) {
  released_.Clear();
  while (NextTime() < time && released_.size() < kBatchRows) ReleaseFromFirstRun(time);
  return released_.batch();
}

// Takes rows from it for as long as it stays the first.
void RowMerger::ReleaseFromFirstRun(Ticks time) {
  std::ranges::pop_heap(heap_, HeapOrder());
  SortedRun& run = *heap_.back();
  const SortedRun* rival = heap_.size() > 1 ? heap_[0].get() : nullptr;
  const Ticks rivals_time = rival == nullptr ? kEndOfTime : TimeOf(*rival, rival->next);
  const auto is_next = [&](size_t row) {
    const Ticks own = TimeOf(run, row);
    if (own >= time || own != rivals_time) return own < std::min(time, rivals_time);
    return !order_.Precedes(rival->rows.batch(), rival->next, run.rows.batch(), row);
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

void RowMerger::Save(StateWriter& writer) const {
  for (const SortedRuns* runs : {&heap_, &arrivals_}) {
    for (const std::unique_ptr<SortedRun>& run : *runs) {
      writer.BeginEntry();
      writer.WriteRows(input_.schema, run->rows.batch(), run->next);
    }
  }
  writer.EndList();
}

}  // namespace nes
