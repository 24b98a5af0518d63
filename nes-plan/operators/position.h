#pragma once

#include <cstdint>

namespace nes::plan {

// The least position of the rows of the source with that ordinal.
constexpr uint64_t FirstPositionOf(uint16_t ordinal) {
  constexpr int kBitsWithinSource = 48;
  return uint64_t{ordinal} << kBitsWithinSource;
}

}  // namespace nes::plan
