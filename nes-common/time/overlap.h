// The limit on how far sliding windows overlap.
#pragma once

#include <cstdint>

namespace nes {

// A row gives a result for each window that holds it.
inline constexpr uint64_t kMostWindowsPerRow = 1'000'000;

// For windows of time and of rows alike. REQUIRES: both are above 0.
constexpr uint64_t WindowsPerRow(uint64_t size, uint64_t advance) {
  return ((size - 1) / advance) + 1;
}

}  // namespace nes
