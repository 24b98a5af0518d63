#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "nes-common/data/arena.h"
#include "nes-common/data/batch.h"

namespace nes {

// How many rows an operator puts in one batch, so that it stays in the cache.
inline constexpr size_t kBatchRows = 2048;

// A batch that grows, and owns its memory and its text. Not safe for concurrent changes.
class RowBuffer {
 public:
  // `schema` must outlive the buffer.
  explicit RowBuffer(const Schema& schema);

  size_t size() const { return batch_.size; }

  // Valid until the next change.
  const Batch& batch() const { return batch_; }

  // These copy rows of a batch whose first columns follow the schema.
  void Append(const Batch& batch, size_t begin, size_t end);
  void Append(const Batch& batch, Selection rows);

  // Makes room for so many rows in all.
  void Reserve(size_t rows);

  // Keeps the memory.
  void Clear();

  RowBuffer(const RowBuffer&) = delete;
  RowBuffer& operator=(const RowBuffer&) = delete;

 private:
  struct Storage {
    std::unique_ptr<char[]> values;
    std::vector<uint8_t> validity;
  };

  template <typename Positions>
  void AppendRows(const Batch& batch, Positions rows, size_t count);
  void Grow(size_t rows);

  const Schema& schema_;
  std::vector<Storage> storage_;
  std::vector<ColumnData> columns_;
  Arena texts_;
  Batch batch_;
  size_t capacity_ = 0;
  MemoryCharge charge_;
};

// Rows that were gathered separately.
using RowPieces = std::vector<std::shared_ptr<const RowBuffer>>;

size_t CountRows(const RowPieces& pieces);
std::shared_ptr<const RowBuffer> Concatenate(const RowPieces& pieces, const Schema& schema);

// A column of a 64-bit integer type that has `value` in each row.
ColumnData FillColumn(const Column& column, int64_t value, size_t rows, Arena& arena);

// REQUIRES: the column is nullable.
ColumnData NullColumn(const Column& column, size_t rows, Arena& arena);

// Zeros and empty texts, none of them NULL.
ColumnData ZeroColumn(const Column& column, size_t rows, Arena& arena);

}  // namespace nes
