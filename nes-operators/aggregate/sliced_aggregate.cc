#include "nes-operators/aggregate/sliced_aggregate.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "nes-operators/rows/row_buffer.h"

namespace nes {
namespace {

Schema ShowStates(const Aggregate& aggregate) {
  Schema states = aggregate.StateSchema();
  states.front() = {.name = {"time"}, .type = aggregate.window.time_type};
  if (aggregate.counts_rows) states.back().name = {"rows"};
  return states;
}

}  // namespace

SlicedAggregate::SlicedAggregate(const Aggregate& aggregate,
                                 std::unique_ptr<const Combiner> combiner,
                                 const OperatorContext& context)
    : TimedOperator(aggregate.window, context),
      aggregate_(aggregate),
      shown_states_(ShowStates(aggregate)),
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
  const auto on_late = [&](size_t begin, size_t end) {
    // Another worker may still be holding that window open, which only the final half knows.
    if (aggregate_.writes_states) return true;
    const uint64_t* counts = batch.columns.back().As<uint64_t>();
    NoteLate({shown_states_, batch, begin, end,
              aggregate_.counts_rows ? std::reduce(counts + begin, counts + end) : end - begin});
    return false;
  };
  NES_ASSIGN_OR_RETURN(const size_t timeless,
                       store_.Add(batch.columns[0], batch.size, thread.index, {add, on_late}));
  CountTimeless(timeless);
  return absl::OkStatus();
}

void SlicedAggregate::SaveContent(StateWriter& writer) const {
  writer.WriteFlag(aggregate_.counts_rows);
  SaveSealed(writer);
  store_.ForEachOpen([&](Ticks start, const GroupTable& table) {
    SaveSlice(start, *table.Pack(writer.arena()), writer);
  });
  writer.EndList();
}

void SlicedAggregate::SaveSlice(Ticks start, const PackedGroups& groups,
                                StateWriter& writer) const {
  writer.BeginEntry();
  writer.WriteNumber(start);
  tables_.Save(groups, writer);
}

// Whether the states count their rows depends on the placement.
void SlicedAggregate::RestoreContent(StateReader& reader, Thread& thread) {
  Schema saved = GroupLayout(aggregate_).columns;
  if (aggregate_.counts_rows) saved.pop_back();
  if (reader.ReadFlag()) saved.push_back({.type = Type::kUInt64});
  while (reader.HasEntry()) {
    const Ticks start = reader.ReadNumber();
    reader.ReadRows(saved,
                    [&](const Batch& groups) { return RestoreSlice(start, groups, thread); });
  }
}

// A missing count can be zero, since only those of late states are ever read.
absl::Status SlicedAggregate::RestoreSlice(Ticks start, const Batch& groups, Thread& thread) {
  const Column number{.type = Type::kInt64};
  const Batch states = AllocateColumnList(groups.columns.size() + 2, groups.size, thread.arena);
  states.columns.front() = FillColumn(number, start, groups.size, thread.arena);
  std::ranges::copy(groups.columns, states.columns.begin() + 1);
  states.columns.back() = ZeroColumn(number, groups.size, thread.arena);
  return Consume(states, {}, thread);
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

absl::Status SlicedAggregate::EmitWindow(Period closed, const GroupTable& table, Arena& arena,
                                         Task::Pipeline pipeline) const {
  if (closed.start < whole_from()) return absl::OkStatus();
  return Emit({closed.start, closed.end}, table, arena, pipeline);
}

}  // namespace nes
