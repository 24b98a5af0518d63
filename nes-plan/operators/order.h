// The operators for ORDER BY and LIMIT.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "nes-common/data/schema.h"
#include "nes-common/time/window.h"

namespace nes::plan {

// Keeps the rows from the `first` one up to, not including, the one at `end`. Once it has them, the
// operators before it stop.
struct Limit {
  uint64_t first = 0;
  uint64_t end = UINT64_MAX;
  bool ends_after_any = false;  // Then the first rows that come together are enough.

  bool Suits(const Schema& input) const { return !input.empty() && first <= end; }
  bool operator==(const Limit&) const = default;
};

struct SortKey {
  size_t column = 0;
  bool descends = false;
  bool has_nulls_first = false;
};

// Sorts each window's rows. Their first column is the window's start. Rows that tie on the keys are
// ordered by their other columns, so that the order is the same in every run.
struct Sort {
  Window window;  // Instants, or the whole.
  std::vector<SortKey> keys;
  Limit limit;  // For each window.

  bool Suits(const Schema& input) const {
    const auto exists = [&](const SortKey& key) {
      return key.column < input.size();
    };
    return window.IsValid() && (window.is_instants() || window.is_whole()) && limit.Suits(input) &&
           IsTimeType(input[0].type) && std::ranges::all_of(keys, exists);
  }
};

}  // namespace nes::plan
