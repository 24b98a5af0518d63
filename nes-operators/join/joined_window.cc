#include "nes-operators/join/joined_window.h"

#include <type_traits>

namespace nes {

PairedRows JoinedWindow::paired() const {
  const auto batch_of = [](const RowBuffer* side) {
    return side == nullptr ? Batch() : side->batch();
  };
  return {layout, rest, {batch_of(rows[0]), batch_of(rows[1])}};
}

absl::Status JoinedWindow::Emit(const Pairs& pairs, Arena& arena, Task::Pipeline pipeline) const {
  if (pairs.size == 0) return absl::OkStatus();
  Rows joined = Rows::Of(AllocateColumnList(layout.output.size(), pairs.size, arena), arena);
  joined.load = [&](Rows& loading, size_t position) {
    const Column& column = layout.output[position];
    loading.batch.columns[position] =
        position < plan::Join::kBoundColumns
            ? FillColumn(column, position == 0 ? period.start : period.end, pairs.size, arena)
            : paired().GatherColumn(pairs, position - plan::Join::kBoundColumns, column, arena);
  };
  return pipeline(joined);
}

}  // namespace nes
