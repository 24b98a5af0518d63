#include "nes-connectors/text/row_writer.h"

#include <algorithm>

namespace nes {
namespace {

// So many stay in the first-level cache.
constexpr size_t kCellsAtOnce = 512;
constexpr size_t kFewestRowsAtOnce = 16;

}  // namespace

RowWriter::RowWriter(const std::vector<std::string>& prefixes, absl::string_view ending,
                     absl::string_view null)
    : ending_(texts_.Copy(ending)), null_(texts_.Copy(null)), fixed_size_(ending.size()) {
  prefixes_.reserve(prefixes.size());
  for (const std::string& prefix : prefixes) {
    prefixes_.push_back(texts_.Copy(prefix));
    fixed_size_ += prefix.size();
  }
}

void RowWriter::Append(const Batch& batch, Print print, Arena& arena, std::string& output) const {
  const size_t columns = prefixes_.size();
  const size_t rows_at_once = std::max(kCellsAtOnce / columns, kFewestRowsAtOnce);
  for (size_t first = 0; first < batch.size; first += rows_at_once) {
    const Arena::Scope scope(arena);
    const size_t rows = std::min(rows_at_once, batch.size - first);
    const absl::Span<Text> cells(arena.Allocate<Text>(columns * rows), columns * rows);
    for (size_t column = 0; column < columns; ++column) {
      const absl::Span<Text> texts = cells.subspan(column * rows, rows);
      print(column, first, texts);
      const ColumnData data = batch.columns[column];
      for (size_t row = 0; data.validity != nullptr && row < rows; ++row) {
        if (data.IsNull(first + row)) texts[row] = null_;
      }
    }
    Join(cells, rows, arena, output);
  }
}

void RowWriter::Join(absl::Span<const Text> cells, size_t rows, Arena& arena,
                     std::string& output) const {
  size_t size = rows * fixed_size_;
  for (const Text cell : cells) size += cell.size;
  char* const joined = arena.Allocate<char>(size + kCopySlack);
  char* next = joined;
  for (size_t row = 0; row < rows; ++row) {
    size_t cell = row;
    for (const Text prefix : prefixes_) {
      next = CopyLoosely(cells[cell], CopyLoosely(prefix, next));
      cell += rows;
    }
    next = CopyLoosely(ending_, next);
  }
  output.append(joined, size);
}

}  // namespace nes
