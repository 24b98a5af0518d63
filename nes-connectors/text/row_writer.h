#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"

#include "nes-common/data/batch.h"

namespace nes {

// Lays out rows of text: each value after its column's prefix, and then an ending. It has the
// values printed a column at a time, so that each type gets a loop of its own. Safe for concurrent
// use.
class RowWriter {
 public:
  // Like PrintColumn, for the column with that number.
  using Print = absl::FunctionRef<void(size_t column, size_t first, absl::Span<Text> texts)>;

  RowWriter(const std::vector<std::string>& prefixes, absl::string_view ending,
            absl::string_view null);

  void Append(const Batch& batch, Print print, Arena& arena, std::string& output) const;

 private:
  // `cells` has `rows` for each column in turn.
  void Join(absl::Span<const Text> cells, size_t rows, Arena& arena, std::string& output) const;

  Arena texts_;
  std::vector<Text> prefixes_;
  Text ending_;
  Text null_;
  size_t fixed_size_ = 0;  // Of a row without its values.
};

}  // namespace nes
