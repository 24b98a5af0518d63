// Rows in columns: what operators and generated code work on.
#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/types/span.h"

#include "nes-common/data/arena.h"
#include "nes-common/data/schema.h"

namespace nes {

// One column's values. Generated code knows this layout.
struct ColumnData {
  // An array of the type that DispatchOnStorage gives. Under a NULL lies some value that is safe to
  // compute with.
  void* values = nullptr;
  // A bit for each row, lowest first, set if the value is not NULL. Null for a NOT NULL column.
  uint8_t* validity = nullptr;

  template <typename Stored>
  Stored* As() const {
    return static_cast<Stored*>(values);
  }

  bool IsNull(size_t row) const {
    return validity != nullptr && ((validity[row / 8] >> (row % 8)) & 1) == 0;
  }

  // REQUIRES: the column is nullable.
  void SetNull(size_t row) const { validity[row / 8] &= ~(1U << (row % 8)); }
};

// A view of memory in some arena, usually the running task's. Whoever is handed a batch may use it
// until the call returns, and copies what it keeps. The schema is known from the plan.
struct Batch {
  absl::Span<ColumnData> columns;
  size_t size = 0;
};

// The rows of a batch that are still in play, by position, ascending.
struct Selection {
  uint32_t* rows = nullptr;
  size_t size = 0;

  const uint32_t* begin() const { return rows; }
  const uint32_t* end() const { return rows + size; }

  // Whether each row follows the one before. REQUIRES: there is one.
  bool is_unbroken() const { return rows[size - 1] - rows[0] == size - 1; }
};

constexpr size_t ValidityBytes(size_t rows) { return (rows + 7) / 8; }

// Among the first `rows`.
bool HasNulls(ColumnData data, size_t rows);

// Room for `rows` values, none of them marked NULL.
ColumnData AllocateColumn(const Column& column, size_t rows, Arena& arena);
Batch AllocateBatch(const Schema& schema, size_t rows, Arena& arena);

// A batch whose columns have no memory yet.
Batch AllocateColumnList(size_t columns, size_t rows, Arena& arena);

Selection SelectAll(size_t rows, Arena& arena);

// The selected values of `data`, moved together.
ColumnData Gather(const Column& column, ColumnData data, Selection selection, Arena& arena);

}  // namespace nes
