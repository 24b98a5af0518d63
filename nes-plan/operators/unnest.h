#pragma once

#include <cstddef>

#include "nes-common/data/schema.h"

namespace nes::plan {

// Gives a row for each element of the array in its input's first column, in order, and none for
// NULL. The element and its ordinal take the array's place, so the array itself goes no further.
struct Unnest {
  static constexpr size_t kElementColumn = 0;
  static constexpr size_t kOrdinalColumn = 1;  // Counts from 1.
  static constexpr size_t kOwnColumns = 2;

  Name element;
  Name ordinal;

  Schema Output(const Schema& input) const;
  static bool Suits(const Schema& input);
};

}  // namespace nes::plan
