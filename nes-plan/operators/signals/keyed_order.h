#pragma once

#include <vector>

#include "nes-common/data/schema.h"
#include "nes-common/time/window.h"

namespace nes::plan {

// How an operator takes an input: each key's rows by time, and then by position.
struct KeyedOrder {
  size_t time_column = 0;
  size_t position_column = 0;
  std::vector<size_t> key_columns;

  bool IsKey(size_t column) const;
  bool Suits(const Schema& input) const;

  // For pointing them at other columns.
  std::vector<size_t*> References();
};

// Whether an operator can add so much to any time.
constexpr bool IsLength(Ticks length) { return length >= 0 && length <= kLargestTime; }

}  // namespace nes::plan
