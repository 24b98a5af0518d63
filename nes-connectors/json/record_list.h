// Where the records of a block lie, in a format whose terminator cannot be quoted.
#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/types/span.h"

#include "nes-common/data/arena.h"

namespace nes {

// Some bytes of the block.
struct Extent {
  uint32_t begin = 0;
  uint32_t size = 0;
};

struct RecordList {
  absl::Span<Extent> records;  // Those that are not blank, without the blanks around them.
  size_t line_feeds = 0;
};

RecordList ListRecords(Text bytes, char terminator, Arena& arena);

}  // namespace nes
