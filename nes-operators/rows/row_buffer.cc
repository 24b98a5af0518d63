#include "nes-operators/rows/row_buffer.h"

#include <algorithm>
#include <type_traits>

#include "nes-common/data/type_dispatch.h"

namespace nes {
namespace {

constexpr size_t kKeptTextBytes = size_t{1} << 20;

// The positions from `first` on, looked up like those of a selection.
struct Consecutive {
  size_t first;

  size_t operator[](size_t index) const { return first + index; }
};

}  // namespace

RowBuffer::RowBuffer(const Schema& schema)
    : schema_(schema),
      storage_(schema.size()),
      columns_(schema.size()),
      batch_{.columns = absl::MakeSpan(columns_)} {}

void RowBuffer::Append(const Batch& batch, size_t begin, size_t end) {
  AppendRows(batch, Consecutive{begin}, end - begin);
}

void RowBuffer::Append(const Batch& batch, Selection rows) {
  AppendRows(batch, rows.rows, rows.size);
}

template <typename Positions>
void RowBuffer::AppendRows(const Batch& batch, Positions rows, size_t count) {
  const size_t first = size();
  Grow(first + count);
  for (size_t column = 0; column < schema_.size(); ++column) {
    const ColumnData from = batch.columns[column];
    const ColumnData to = columns_[column];
    DispatchOnStorage(schema_[column].type, [&]<typename Stored>() {
      Stored* const values = to.As<Stored>() + first;
      const Stored* const originals = from.As<Stored>();
      for (size_t index = 0; index < count; ++index) {
        if constexpr (std::is_same_v<Stored, Text>) {
          values[index] = texts_.Copy(originals[rows[index]]);
        } else {
          values[index] = originals[rows[index]];
        }
      }
    });
    if (from.validity == nullptr || to.validity == nullptr) continue;
    for (size_t index = 0; index < count; ++index) {
      if (from.IsNull(rows[index])) to.SetNull(first + index);
    }
  }
}

void RowBuffer::Reserve(size_t rows) {
  if (rows <= capacity_) return;
  capacity_ = rows;
  size_t bytes = sizeof(*this);
  for (size_t column = 0; column < schema_.size(); ++column) {
    const size_t width = WidthOf(schema_[column].type);
    auto values = std::make_unique_for_overwrite<char[]>(rows * width);
    std::copy_n(storage_[column].values.get(), size() * width, values.get());
    columns_[column].values = values.get();
    storage_[column].values = std::move(values);
    bytes += sizeof(Storage) + sizeof(ColumnData) + (rows * width);
  }
  charge_.Set(bytes);
}

void RowBuffer::Grow(size_t rows) {
  if (rows > capacity_) Reserve(std::max(rows, 2 * capacity_));
  for (size_t column = 0; column < schema_.size(); ++column) {
    Storage& storage = storage_[column];
    if (!schema_[column].nullable) continue;
    storage.validity.resize(ValidityBytes(rows), 0xFF);
    columns_[column].validity = storage.validity.data();
  }
  batch_.size = rows;
}

void RowBuffer::Clear() {
  Grow(0);
  texts_.Reset(kKeptTextBytes);
}

size_t CountRows(const RowPieces& pieces) {
  size_t rows = 0;
  for (const auto& piece : pieces) rows += piece->size();
  return rows;
}

std::shared_ptr<const RowBuffer> Concatenate(const RowPieces& pieces, const Schema& schema) {
  if (pieces.size() == 1) return pieces[0];
  auto whole = std::make_shared<RowBuffer>(schema);
  whole->Reserve(CountRows(pieces));
  for (const auto& piece : pieces) whole->Append(piece->batch(), 0, piece->size());
  return whole;
}

ColumnData FillColumn(const Column& column, int64_t value, size_t rows, Arena& arena) {
  const ColumnData data = AllocateColumn(column, rows, arena);
  std::fill_n(data.As<int64_t>(), rows, value);
  return data;
}

ColumnData NullColumn(const Column& column, size_t rows, Arena& arena) {
  const ColumnData data = ZeroColumn(column, rows, arena);
  std::fill_n(data.validity, ValidityBytes(rows), 0);
  return data;
}

ColumnData ZeroColumn(const Column& column, size_t rows, Arena& arena) {
  const ColumnData data = AllocateColumn(column, rows, arena);
  DispatchOnStorage(column.type,
                    [&]<typename Stored>() { std::fill_n(data.As<Stored>(), rows, Stored()); });
  return data;
}

}  // namespace nes
