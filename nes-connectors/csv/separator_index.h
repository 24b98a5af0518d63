#pragma once

#include <cstddef>
#include <cstdint>

#include "nes-common/data/text.h"

namespace nes {

// How many entries past its last one IndexSeparators may overwrite.
inline constexpr size_t kIndexSlack = 16;

struct SeparatorCounts {
  size_t separators = 0;
  size_t terminators = 0;
  bool has_quotes = false;
};

// Writes the position of every delimiter and terminator in `bytes`, quoted or not. Looks at 64
// bytes at a time, with the best instructions that this CPU has. REQUIRES: `positions` has room for
// bytes.size + kIndexSlack entries.
SeparatorCounts IndexSeparators(Text bytes, char delimiter, char terminator, uint32_t* positions);

}  // namespace nes
