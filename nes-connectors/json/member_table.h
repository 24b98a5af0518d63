// Where the wanted members lie in a block of JSON objects. Its source is the one file that includes
// simdjson, which is slow to compile.
#pragma once

#include <cstddef>
#include <optional>

#include "nes-common/data/arena.h"
#include "nes-connectors/json/key_paths.h"
#include "nes-connectors/json/record_list.h"
#include "nes-runtime/input/input_format.h"

namespace nes {

// A value is as it was written, so a string has its quotes. One that is missing or null is empty.
// Numbers and escapes are judged only when they are converted.
struct MemberTable {
  const Extent* records = nullptr;
  const Extent* values = nullptr;  // For each record, one for each of the KeyPaths.
  size_t size = 0;
  size_t line_feeds = 0;
};

// Leaves out blank records, and reports those that are not exactly one object.
MemberTable FindMembers(Text bytes, char terminator, const KeyPaths& paths, Arena& arena,
                        InputFormat::ReportBad report);

// Nothing if an escape is not valid. REQUIRES: `inside` lies between the quotes of a JSON string.
std::optional<Text> DecodeJsonString(Text inside, Arena& arena);

}  // namespace nes
