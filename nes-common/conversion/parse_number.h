// Numbers from text. The common short forms are converted eight digits at a time in a register;
// everything else takes a general path. Both accept the same syntax, and check every byte.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "nes-common/data/text.h"

namespace nes {
namespace number_internal {

constexpr uint64_t EachByte(uint8_t byte) { return 0x0101010101010101ULL * byte; }

// The values of the first `count` characters of `word`, after leading zeros that make them eight.
// REQUIRES: 1 <= count <= 8.
inline uint64_t AlignDigits(uint64_t word, uint64_t count) {
  return (word ^ EachByte('0')) << (8 * (8 - count));
}

inline bool AreDigits(uint64_t digits) {
  return (((digits + EachByte(0x76)) | digits) & EachByte(0x80)) == 0;
}

// Each step joins neighbouring lanes, into numbers of two, four and eight digits.
inline uint64_t JoinDigits(uint64_t digits) {
  digits = ((digits * (1 + (10ULL << 8))) >> 8) & 0x00FF00FF00FF00FFULL;
  digits = ((digits * (1 + (100ULL << 16))) >> 16) & 0x0000FFFF0000FFFFULL;
  return (digits * (1 + (10'000ULL << 32))) >> 32;
}

// Reads 1 to 16 decimal digits, and nothing else.
inline bool ParseDigits(const char* text, uint64_t size, uint64_t& value) {
  if (size - 1 < 8) {
    const uint64_t digits = AlignDigits(LoadWord(text), size);
    value = JoinDigits(digits);
    return AreDigits(digits);
  }
  if (size - 1 >= 16) return false;
  const uint64_t high = AlignDigits(LoadWord(text), size - 8);
  const uint64_t low = AlignDigits(LoadWord(text + size - 8), 8);
  value = JoinDigits(high) * 100'000'000 + JoinDigits(low);
  return AreDigits(high) && AreDigits(low);
}

// Reads digits with at most one point among them, in at most eight characters. The digits and the
// power of ten are exact as doubles, so their quotient is correctly rounded.
inline bool ParseShortDecimal(const char* text, uint64_t size, double& value) {
  static constexpr std::array<double, 8> kPowersOfTen = {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7};
  if (size - 1 >= 8) return false;
  const uint64_t characters = AlignDigits(LoadWord(text), size);
  const uint64_t zero_at_point = characters ^ EachByte('.' ^ '0');
  const uint64_t points = (zero_at_point - EachByte(1)) & ~zero_at_point & EachByte(0x80);
  const uint64_t up_to_point = points == 0 ? 0 : points ^ (points - 1);
  const uint64_t digits = (characters & ~up_to_point) | ((characters << 8) & up_to_point);
  const int decimals = 7 - (std::countr_zero(points | (1ULL << 63)) / 8);
  value = static_cast<double>(static_cast<int64_t>(JoinDigits(digits))) / kPowersOfTen[decimals];
  return AreDigits(digits) && (size > 1 || points == 0);
}

bool ParseAnyInteger(Text text, bool& negative, uint64_t& magnitude);
bool ParseAnyFloat(Text text, float& value);
bool ParseAnyFloat(Text text, double& value);

}  // namespace number_internal

// Reads a decimal or 0x hexadecimal integer, with an optional sign and blanks around it. False if
// the text is anything else, or out of range.
template <typename Integer>
bool ParseInteger(Text text, Integer& value) {
  const uint64_t sign_size = std::is_signed_v<Integer> && text.data[0] == '-' ? 1 : 0;
  bool negative = sign_size != 0;
  uint64_t magnitude = 0;
  if (!number_internal::ParseDigits(text.data + sign_size, text.size - sign_size, magnitude))
      [[unlikely]] {
    // Separate variables, so that those of the common path can stay in registers.
    bool any_negative = false;
    uint64_t any_magnitude = 0;
    if (!number_internal::ParseAnyInteger(text, any_negative, any_magnitude)) return false;
    negative = any_negative;
    magnitude = any_magnitude;
  }
  value = static_cast<Integer>(negative ? 0 - magnitude : magnitude);
  constexpr auto kLargest = static_cast<uint64_t>(std::numeric_limits<Integer>::max());
  if constexpr (std::is_signed_v<Integer>) return magnitude <= kLargest + (negative ? 1 : 0);
  return magnitude <= (negative ? 0 : kLargest);
}

// Reads a float as strtod does, correctly rounded, with blanks around it. False if the text is
// anything else, or too large for the type.
template <typename Float>
bool ParseFloat(Text text, Float& value) {
  const uint64_t sign_size = text.data[0] == '-' ? 1 : 0;
  double magnitude = 0;
  if (!number_internal::ParseShortDecimal(text.data + sign_size, text.size - sign_size, magnitude))
      [[unlikely]] {
    return number_internal::ParseAnyFloat(text, value);
  }
  // Setting the bit avoids a branch that mixed signs would mispredict. Eight digits never come so
  // close to the midpoint of two floats that rounding to a double first would matter.
  const uint64_t bits = std::bit_cast<uint64_t>(magnitude) | (sign_size << 63);
  value = static_cast<Float>(std::bit_cast<double>(bits));
  return true;
}

}  // namespace nes
