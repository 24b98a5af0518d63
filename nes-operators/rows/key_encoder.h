#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"

#include "nes-common/data/batch.h"

namespace nes {

// Turns a row's keys into bytes that are equal exactly if the keys group together: all NULLs do,
// 0.0 and -0.0, and all NaNs. Not safe for concurrent use.
class KeyEncoder {
 public:
  KeyEncoder(const Schema& schema, absl::Span<const size_t> key_columns);

  // Valid until the next call.
  absl::string_view Encode(const Batch& batch, size_t row);

 private:
  struct Key {
    size_t column;
    void (*append)(const ColumnData& column, size_t row, std::string& bytes);
  };

  std::vector<Key> keys_;
  std::string bytes_;
};

}  // namespace nes
