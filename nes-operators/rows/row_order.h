#pragma once

#include <compare>
#include <cstddef>
#include <vector>

#include "absl/types/span.h"

#include "nes-common/data/batch.h"
#include "nes-plan/operators/order.h"

namespace nes {

// An order of rows: by some keys, and then by all other columns, so that only equal rows tie. nan
// follows every number. Safe for concurrent use.
class RowOrder {
 public:
  RowOrder(const Schema& schema, absl::Span<const plan::SortKey> keys);

  bool Precedes(const Batch& batch, size_t row, const Batch& other_batch, size_t other_row) const;

  // Sorts `rows`, and keeps the first `count`. They then no longer ascend by position.
  void Sort(const Batch& batch, Selection& rows, size_t count = SIZE_MAX) const;

 private:
  struct Criterion {
    plan::SortKey key;
    std::weak_ordering (*compare)(const ColumnData&, size_t, const ColumnData&, size_t);
  };

  std::vector<Criterion> criteria_;
};

}  // namespace nes
