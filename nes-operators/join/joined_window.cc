#include "nes-operators/join/joined_window.h"

#include <type_traits>

#include "nes-common/data/type_dispatch.h"
#include "nes-common/status.h"

namespace nes {
namespace {

template <typename Stored>
void KeepEqual(const Stored* left, const Stored* right, Pairs& pairs) {
  const auto [left_rows, right_rows] = pairs.rows;
  size_t kept = 0;
  for (size_t index = 0; index < pairs.size; ++index) {
    left_rows[kept] = left_rows[index];
    right_rows[kept] = right_rows[index];
    if constexpr (std::is_same_v<Stored, Text>) {
      kept += left[left_rows[kept]].view() == right[right_rows[kept]].view() ? 1 : 0;
    } else {
      kept += left[left_rows[kept]] == right[right_rows[kept]] ? 1 : 0;
    }
  }
  pairs.size = kept;
}

// The column at `position` of the pair schema, in the form of `column`.
ColumnData GatherPaired(const JoinedWindow& window, const Pairs& pairs, size_t position,
                        const Column& column, Arena& arena) {
  const size_t left_width = window.layout.sides[0].width;
  const size_t side = position < left_width ? 0 : 1;
  if (pairs.rows[side] == nullptr) return NullColumn(column, pairs.size, arena);
  const ColumnData& data = window.rows[side]->batch().columns[position - (side * left_width)];
  return Gather(column, data, {.rows = pairs.rows[side], .size = pairs.size}, arena);
}

}  // namespace

absl::Status JoinedWindow::KeepMatches(Pairs& pairs, Arena& arena) const {
  const auto& [left, right] = layout.sides;
  for (size_t key = 0; key < left.key_columns.size(); ++key) {
    DispatchOnStorage(left.with_keys.schema[left.key_columns[key]].type, [&]<typename Stored>() {
      KeepEqual(rows[0]->batch().columns[left.key_columns[key]].As<Stored>(),
                rows[1]->batch().columns[right.key_columns[key]].As<Stored>(), pairs);
    });
  }
  if (rest == nullptr || pairs.size == 0) return absl::OkStatus();

  Rows candidates = Rows::Of(AllocateColumnList(layout.pair.size(), pairs.size, arena), arena);
  candidates.load = [&](Rows& loading, size_t column) {
    loading.batch.columns[column] = GatherPaired(*this, pairs, column, layout.pair[column], arena);
  };
  NES_RETURN_IF_ERROR(rest->Apply(candidates, arena).status());
  pairs.size = 0;
  for (const uint32_t index : candidates.selection) {
    for (uint32_t* positions : pairs.rows) positions[pairs.size] = positions[index];
    ++pairs.size;
  }
  return absl::OkStatus();
}

absl::Status JoinedWindow::Emit(const Pairs& pairs, Arena& arena, Task::Pipeline pipeline) const {
  if (pairs.size == 0) return absl::OkStatus();
  Rows joined = Rows::Of(AllocateColumnList(layout.output.size(), pairs.size, arena), arena);
  joined.load = [&](Rows& loading, size_t position) {
    const Column& column = layout.output[position];
    loading.batch.columns[position] =
        position < plan::Join::kBoundColumns
            ? FillColumn(column, position == 0 ? period.start : period.end, pairs.size, arena)
            : GatherPaired(*this, pairs, position - plan::Join::kBoundColumns, column, arena);
  };
  return pipeline(joined);
}

}  // namespace nes
