#pragma once

#include <optional>

#include "nes-plan/operators/signals/keyed_order.h"

namespace nes::plan {

// Gives each key a row at each multiple of the step, from its first row to its last. It yields its
// input's columns, and whether the row was made.
struct Resample {
  // Linear interpolates the FLOAT64 values, and is like Previous for the others.
  enum class Fill : uint8_t { kLinear, kPrevious, kNearest };

  static constexpr const char* kFilledColumn = "filled";

  Window window;  // Instants.
  KeyedOrder order;
  Ticks step = 1;
  Fill fill = Fill::kLinear;
  std::optional<Ticks> longest_gap;  // Between rows that are further apart, values are NULL.

  // Whether that column is none of those in the order.
  bool IsValue(size_t column) const;

  Schema Output(const Schema& input) const;
  bool Suits(const Schema& input) const;
};

}  // namespace nes::plan
