#pragma once

#include <cmath>
#include <type_traits>

#include "nes-common/data/text.h"

namespace nes {

// The order of MIN and MAX, for values as DispatchOnStorage gives them: nan sorts last.
template <typename Stored>
bool ElementPrecedes(Stored left, Stored right) {
  if constexpr (std::is_same_v<Stored, Text>) {
    return left.view() < right.view();
  } else if constexpr (std::is_floating_point_v<Stored>) {
    return !(right <= left) && !std::isnan(left);
  } else {
    return left < right;
  }
}

}  // namespace nes
