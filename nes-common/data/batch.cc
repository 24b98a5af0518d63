#include "nes-common/data/batch.h"

#include <algorithm>
#include <memory>
#include <numeric>

#include "nes-common/data/type_dispatch.h"

namespace nes {

bool HasNulls(ColumnData data, size_t rows) {
  if (data.validity == nullptr) return false;
  uint8_t all_valid = 0xFF;
  for (size_t byte = 0; byte < rows / 8; ++byte) all_valid &= data.validity[byte];
  if (rows % 8 != 0) all_valid &= data.validity[rows / 8] | (0xFFU << (rows % 8));
  return all_valid != 0xFF;
}

ColumnData AllocateColumn(const Column& column, size_t rows, Arena& arena) {
  ColumnData data{.values = arena.AllocateBytes(rows * WidthOf(column.type), 16)};
  if (column.nullable) {
    data.validity = arena.Allocate<uint8_t>(ValidityBytes(rows));
    std::fill_n(data.validity, ValidityBytes(rows), 0xFF);
  }
  return data;
}

Batch AllocateBatch(const Schema& schema, size_t rows, Arena& arena) {
  const Batch batch = AllocateColumnList(schema.size(), rows, arena);
  for (size_t index = 0; index < schema.size(); ++index) {
    batch.columns[index] = AllocateColumn(schema[index], rows, arena);
  }
  return batch;
}

Batch AllocateColumnList(size_t columns, size_t rows, Arena& arena) {
  auto* list = arena.Allocate<ColumnData>(columns);
  std::uninitialized_value_construct_n(list, columns);
  return {.columns = {list, columns}, .size = rows};
}

Selection SelectAll(size_t rows, Arena& arena) {
  auto* positions = arena.Allocate<uint32_t>(rows);
  std::iota(positions, positions + rows, 0U);
  return {.rows = positions, .size = rows};
}

ColumnData Gather(const Column& column, ColumnData data, Selection selection, Arena& arena) {
  const ColumnData result = AllocateColumn(column, selection.size, arena);
  DispatchOnStorage(column.type, [&]<typename Stored>() {
    std::ranges::transform(selection, result.As<Stored>(),
                           [&](uint32_t row) { return data.As<Stored>()[row]; });
  });
  if (data.validity != nullptr) {
    for (size_t index = 0; index < selection.size; ++index) {
      if (data.IsNull(selection.rows[index])) result.SetNull(index);
    }
  }
  return result;
}

}  // namespace nes
