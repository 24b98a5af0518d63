#include "nes-operators/aggregate/sliced_aggregate.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "nes-operators/rows/row_buffer.h"

namespace nes {

SlicedAggregate::SlicedAggregate(const Aggregate& aggregate,
                                 std::unique_ptr<const Combiner> combiner,
                                 const OperatorContext& context)
    : TimedOperator(aggregate.window, context),
      aggregate_(aggregate),
      tables_(aggregate, std::move(combiner)),
      store_(aggregate.window, context.thread_count) {}

absl::Status SlicedAggregate::Consume(const Batch& batch, Origin /*origin*/, Thread& thread) {
  const GroupTable::Groups groups = tables_.GroupsOf(batch, thread.arena);
  const auto add = [&](const SliceStore<GroupTable>::Run& run) {
    // A slice tends to have as many keys as the one before, which spares it growing.
    if (run.slice == nullptr)
      run.slice = tables_.Make(run.previous == nullptr ? 0 : run.previous->size());
    return run.slice->Add(groups, run.begin, run.end);
  };
  uint64_t late_rows = 0;
  const auto on_late = [&](size_t begin, size_t end) {
    // Another worker may still be holding that window open, which only the final half knows.
    if (aggregate_.writes_states) return true;
    const uint64_t* counts = batch.columns.back().As<uint64_t>();
    late_rows += aggregate_.counts_rows ? std::reduce(counts + begin, counts + end) : end - begin;
    return false;
  };
  NES_ASSIGN_OR_RETURN(const size_t timeless,
                       store_.Add(batch.columns[0], batch.size, thread.index, {add, on_late}));
  CountTimeless(timeless);
  CountLate(late_rows);
  return absl::OkStatus();
}

void SlicedAggregate::Save(Arena& arena, absl::FunctionRef<void(const Batch&)> write) const {
  const auto never_fail = [&](Rows& states) {
    write(states.batch);
    return absl::OkStatus();
  };
  store_.ForEachOpen([&](Ticks start, const GroupTable& table) {
    Emit({start}, table, arena, never_fail).IgnoreError();
  });
}

absl::StatusOr<std::shared_ptr<GroupTable>> SlicedAggregate::Unite(Parts parts, Arena& arena) {
  std::swap(parts[0], *std::ranges::max_element(parts, {}, &GroupTable::size));
  for (; parts.size() > 1; parts.pop_back())
    NES_RETURN_IF_ERROR(parts[0]->Absorb(*parts.back(), arena));
  return std::move(parts[0]);
}

absl::Status SlicedAggregate::Emit(absl::Span<const Ticks> bounds, const GroupTable& table,
                                   Arena& arena, Task::Pipeline pipeline) {
  return table.Scan(arena, [&](const GroupTable::Groups& groups) {
    const Batch batch =
        AllocateColumnList(bounds.size() + groups.batch.columns.size(), groups.batch.size, arena);
    std::ranges::transform(bounds, batch.columns.begin(), [&](Ticks bound) {
      return FillColumn({.type = Type::kInt64}, bound, batch.size, arena);
    });
    std::ranges::copy(groups.batch.columns, batch.columns.begin() + bounds.size());
    Rows rows = Rows::Of(batch, arena);
    return pipeline(rows);
  });
}

}  // namespace nes
