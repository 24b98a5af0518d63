// Decimal numbers as whole numbers, without a detour through floats that would lose digits.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <type_traits>

#include "absl/strings/string_view.h"

namespace nes {

struct ScaledDecimal {
  bool is_negative = false;
  uint64_t magnitude = 0;  // Without its fraction.
  bool has_fraction = false;

  // The whole part, if it is in range.
  template <typename Integer>
  std::optional<Integer> As() const {
    constexpr auto kLargest = static_cast<uint64_t>(std::numeric_limits<Integer>::max());
    constexpr uint64_t kMostNegative = std::is_signed_v<Integer> ? kLargest + 1 : 0;
    if (magnitude > (is_negative ? kMostNegative : kLargest)) return std::nullopt;
    return static_cast<Integer>(is_negative ? 0 - magnitude : magnitude);
  }
};

// Reads a number such as -12.5 or 1e9, with blanks around it, and multiplies it by ten to the power
// of `scale`. Nothing if the text is anything else, or the result takes more than 64 bits.
std::optional<ScaledDecimal> ParseScaledDecimal(absl::string_view text, int scale);

}  // namespace nes
