#include "nes-operators/rows/row_order.h"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "nes-common/data/type_dispatch.h"

namespace nes {
namespace {

template <typename Stored>
std::weak_ordering CompareValues(const ColumnData& column, size_t row,
                                 const ColumnData& other_column, size_t other_row) {
  const Stored one = column.As<Stored>()[row];
  const Stored other = other_column.As<Stored>()[other_row];
  if constexpr (std::is_same_v<Stored, Text>) {
    return one.view().compare(other.view()) <=> 0;
  } else if constexpr (std::is_floating_point_v<Stored>) {
    if (std::isnan(one) || std::isnan(other)) return std::isnan(one) <=> std::isnan(other);
    return std::weak_order(one, other);
  } else {
    return one <=> other;
  }
}

}  // namespace

RowOrder::RowOrder(const Schema& schema, absl::Span<const plan::SortKey> keys) {
  const auto add = [&](const plan::SortKey& key) {
    DispatchOnStorage(schema[key.column].type, [&]<typename Stored>() {
      criteria_.push_back({key, CompareValues<Stored>});
    });
  };
  std::ranges::for_each(keys, add);
  for (size_t column = 0; column < schema.size(); ++column) {
    if (std::ranges::count(keys, column, &plan::SortKey::column) == 0) add({.column = column});
  }
}

bool RowOrder::Precedes(const Batch& batch, size_t row, const Batch& other_batch,
                        size_t other_row) const {
  for (const auto& [key, compare] : criteria_) {
    const ColumnData& column = batch.columns[key.column];
    const ColumnData& other_column = other_batch.columns[key.column];
    const bool is_null = column.IsNull(row);
    if (is_null != other_column.IsNull(other_row)) return is_null == key.has_nulls_first;
    if (is_null) continue;
    const std::weak_ordering order = compare(column, row, other_column, other_row);
    if (std::is_neq(order)) return std::is_lt(order) != key.descends;
  }
  return false;
}

void RowOrder::Sort(const Batch& batch, Selection& rows, size_t count) const {
  const auto precedes = [&](uint32_t row, uint32_t other_row) {
    return Precedes(batch, row, batch, other_row);
  };
  if (count < rows.size) {
    std::nth_element(rows.rows, rows.rows + count, rows.rows + rows.size, precedes);
    rows.size = count;
  }
  // Most streams are in time order already.
  if (std::is_sorted(rows.begin(), rows.end(), precedes)) return;
  std::sort(rows.rows, rows.rows + rows.size, precedes);
}

}  // namespace nes
