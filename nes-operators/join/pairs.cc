#include "nes-operators/join/pairs.h"

#include "nes-common/data/type_dispatch.h"
#include "nes-common/status.h"
#include "nes-operators/rows/row_buffer.h"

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

}  // namespace

ColumnData PairedRows::GatherColumn(const Pairs& pairs, size_t position, const Column& column,
                                    Arena& arena) const {
  const size_t left_width = layout.sides[0].width;
  const size_t side = position < left_width ? 0 : 1;
  if (pairs.rows[side] == nullptr) return NullColumn(column, pairs.size, arena);
  const ColumnData& data = sides[side].columns[position - (side * left_width)];
  return Gather(column, data, {.rows = pairs.rows[side], .size = pairs.size}, arena);
}

absl::Status PairedRows::KeepMatches(Pairs& pairs, Arena& arena) const {
  const auto& [left, right] = layout.sides;
  for (size_t key = 0; key < left.key_columns.size(); ++key) {
    DispatchOnStorage(left.with_keys.schema[left.key_columns[key]].type, [&]<typename Stored>() {
      KeepEqual(sides[0].columns[left.key_columns[key]].As<Stored>(),
                sides[1].columns[right.key_columns[key]].As<Stored>(), pairs);
    });
  }
  if (rest == nullptr || pairs.size == 0) return absl::OkStatus();

  Rows candidates = Rows::Of(AllocateColumnList(layout.pair.size(), pairs.size, arena), arena);
  candidates.load = [&](Rows& loading, size_t column) {
    loading.batch.columns[column] = GatherColumn(pairs, column, layout.pair[column], arena);
  };
  NES_RETURN_IF_ERROR(rest->Apply(candidates, arena).status());
  pairs.size = 0;
  for (const uint32_t index : candidates.selection) {
    for (uint32_t* positions : pairs.rows) positions[pairs.size] = positions[index];
    ++pairs.size;
  }
  return absl::OkStatus();
}

}  // namespace nes
