#pragma once

#include "nes-plan/operators/signals/keyed_order.h"

namespace nes::plan {

// Finds the clusters among each window's and key's points. It yields `start`, `end`, `cluster` and
// its input's columns, each window's rows in their order.
struct Dbscan {
  static constexpr size_t kOwnColumns = 3;
  static constexpr double kLeastMetres = 0.001;

  Window window;
  KeyedOrder order;
  size_t latitude_column = 0;  // Both are FLOAT64, in degrees.
  size_t longitude_column = 0;
  double metres = 1;
  uint64_t least_points = 1;  // That a core point has so near, counting itself.
  Bound promises = Bound::kStart;

  Schema Output(const Schema& input) const;
  bool Suits(const Schema& input) const;
};

}  // namespace nes::plan
