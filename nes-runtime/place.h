#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace nes {

// Where a source or a sink stands, in its own terms. It is stored, so a connector must understand
// those of its earlier releases.
struct Place {
  std::vector<int64_t> numbers;
  std::string bytes;

  bool empty() const { return numbers.empty() && bytes.empty(); }

  // Takes off the last number, or gives 0. A wrapper adds its own to the place of what it wraps.
  int64_t Pop() {
    if (numbers.empty()) return 0;
    const int64_t last = numbers.back();
    numbers.pop_back();
    return last;
  }
};

}  // namespace nes
