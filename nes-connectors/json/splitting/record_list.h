// Where the records of a block of JSON lie. They are checked later, by FindMembers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"

#include "nes-common/data/arena.h"

namespace nes {

// Some bytes of the block.
struct Extent {
  uint32_t begin = 0;
  uint32_t size = 0;
};

struct JsonFraming {
  char terminator = '\n';
  // Otherwise records are found by their braces, which is slower, but lets them span lines or share
  // one. Commas and the brackets of an array around them are passed over.
  bool is_by_line = true;

  // Like their namesakes in InputFormat.
  size_t MeasureWholeRecords(absl::string_view bytes) const;
  size_t MeasureFirstRecord(absl::string_view bytes) const;

  // Puts each record of a message on a line of its own.
  void AppendAsLines(absl::string_view payload, std::string& lines) const;

  // Those that are not blank, without the blanks around them.
  absl::Span<Extent> ListRecords(Text bytes, Arena& arena) const;
};

}  // namespace nes
