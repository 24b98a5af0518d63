// The usual numbers, converted several at a time: an optional minus and digits, perhaps with a
// decimal mark among them, in at most 16 characters. Every one of those characters is checked.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "nes-common/data/text.h"

namespace nes {

struct NumeralRules {
  char decimal_mark = '.';
  // Leaves alone what may be an identifier: 007, and more digits than a float is sure to keep.
  bool is_wary = false;
};

// Some fields on their way to values. One that is no such number yields kUnread, which leaves it to
// the general parsers; so do a few that are, such as -0.0.
struct Numerals {
  static constexpr size_t kCapacity = 256;
  static constexpr uint64_t kUnread = uint64_t{1} << 63;

  using Words = std::array<uint64_t, kCapacity>;

  void Set(size_t index, Text field) {
    heads[index] = LoadWord(field.data);
    tails[index] = LoadWord(field.data + sizeof(uint64_t));
    sizes[index] = field.size;
  }

  // Both convert the first `count` fields, and return whether all were read.

  // The values are int64_t, from `least` to `most`.
  bool ReadIntegers(size_t count, NumeralRules rules, int64_t least, int64_t most);

  // The values are doubles, correctly rounded. Made floats, they still are.
  bool ReadDecimals(size_t count, NumeralRules rules);

  alignas(64) Words heads;
  alignas(64) Words tails;
  alignas(64) Words sizes;
  alignas(64) Words values;
};

}  // namespace nes
