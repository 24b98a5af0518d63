// Simple passes over a block, with the best instructions that this CPU has.
#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"

#include "nes-common/data/text.h"

namespace nes {

// How many entries past its last one a function that lists positions may overwrite.
inline constexpr size_t kIndexSlack = 16;

bool IsAscii(absl::string_view bytes);

size_t CountBytes(absl::string_view bytes, char wanted);

// Writes the position of each `wanted`, and returns how many there are.
// REQUIRES: `positions` has room for bytes.size() + kIndexSlack entries.
size_t ListBytes(absl::string_view bytes, char wanted, uint32_t* positions);

// The position of the first `wanted` in `text`, or npos. It is quick for short texts too.
size_t FindText(Text text, absl::string_view wanted);

struct Extremes {
  int64_t least = INT64_MAX;
  int64_t greatest = INT64_MIN;
};

Extremes FindExtremes(absl::Span<const int64_t> values);

}  // namespace nes
