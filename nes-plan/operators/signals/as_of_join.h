#pragma once

#include <array>
#include <optional>

#include "nes-plan/operators/signals/keyed_order.h"

namespace nes::plan {

// Pairs each left row with the latest right row of equal keys at or before its time. It yields the
// left columns and then the right ones, in the left rows' order.
struct AsOfJoin {
  Window window;                     // Instants.
  std::array<KeyedOrder, 2> orders;  // Left and right. Keys at the same place have the same type.
  bool keeps_unmatched = false;      // A left row without a partner comes out too, beside NULLs.
  bool is_strict = false;            // A partner of the same time does not count.
  std::optional<Ticks> within;       // How much older a partner may be.

  Schema Output(const Schema& left, const Schema& right) const;
  bool Suits(const Schema& left, const Schema& right) const;
};

}  // namespace nes::plan
