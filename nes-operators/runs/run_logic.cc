#include "nes-operators/runs/run_logic.h"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>
#include <vector>

#include "nes-common/status.h"
#include "nes-operators/windows/window_sweep.h"

namespace nes {
namespace {

std::vector<size_t> KeyColumns(const Aggregate& aggregate) {
  std::vector<size_t> columns(aggregate.keys.size());
  std::iota(columns.begin(), columns.end(), 1);
  return columns;
}

}  // namespace

Schema RunLogic::InputOf(const Aggregate& aggregate) {
  Schema input = aggregate.StateSchema();
  std::ranges::copy(aggregate.Cues(), std::back_inserter(input));
  return input;
}

RunLogic::RunLogic(const Aggregate& aggregate, std::unique_ptr<const Combiner> combiner)
    : promises_(aggregate.promises),
      state_columns_(aggregate.StateSchema().size()),
      closed_schema_(aggregate.ClosedSchema()),
      tables_(aggregate, std::move(combiner)),
      keys_(aggregate.StateSchema(), KeyColumns(aggregate)),
      closed_(closed_schema_) {}

absl::Status RunLogic::Process(const Batch& rows, const Emitter& output) {
  const GroupTable::Groups groups = tables_.GroupsOf(rows, output.arena);
  for (size_t index = 0; index < rows.size; ++index) {
    const Row row{.time = rows.columns[0].As<Ticks>()[index],
                  .key = keys_.Encode(rows, index),
                  .index = index,
                  .groups = groups,
                  .cues = rows.columns.subspan(state_columns_)};
    NES_RETURN_IF_ERROR(OnTime(row.time, output));
    NES_RETURN_IF_ERROR(OnRow(row, output));
  }
  return Flush(output);
}

absl::Status RunLogic::Pass(Ticks time, const Emitter& output) {
  NES_RETURN_IF_ERROR(OnTime(time, output));
  return Flush(output);
}

absl::Status RunLogic::Finish(const Emitter& output) {
  NES_RETURN_IF_ERROR(OnEnd(output));
  return Flush(output);
}

Ticks RunLogic::Promise(Ticks time, bool is_live) const {
  // Only the end of the input can give a window an end that has passed. A live source must not be
  // held up for that by one key that has fallen silent.
  if (is_live && promises_ == Bound::kEnd) return time;
  const std::optional<Period> least = LeastBounds();
  return least ? std::min(time, BoundOf(*least, promises_)) : time;
}

absl::Status RunLogic::EmitWindow(Ticks start, std::optional<Ticks> end, const GroupTable& table,
                                  const Emitter& output) {
  Arena& arena = output.arena;
  NES_RETURN_IF_ERROR(table.Scan(arena, [&](const GroupTable::Groups& group) {
    const Batch window = AllocateColumnList(closed_schema_.size(), 1, arena);
    window.columns[0] = FillColumn(closed_schema_[0], start, 1, arena);
    window.columns[1] = end ? FillColumn(closed_schema_[1], *end, 1, arena)
                            : NullColumn(closed_schema_[1], 1, arena);
    std::ranges::copy(group.batch.columns, window.columns.begin() + 2);
    closed_.Append(window, 0, 1);
    return absl::OkStatus();
  }));
  return closed_.size() < kBatchRows ? absl::OkStatus() : Flush(output);
}

absl::Status RunLogic::Flush(const Emitter& output) {
  NES_RETURN_IF_ERROR(output.Emit(closed_.batch()));
  closed_.Clear();
  return absl::OkStatus();
}

}  // namespace nes
