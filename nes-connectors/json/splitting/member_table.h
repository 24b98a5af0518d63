// Where the wanted members lie in a block of JSON objects. Its source is the one file that includes
// simdjson, which is slow to compile.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "nes-common/data/arena.h"
#include "nes-connectors/json/key_paths.h"
#include "nes-connectors/json/splitting/record_list.h"
#include "nes-runtime/input/format/input_format.h"

namespace nes {

// A value is as it was written, so a string has its quotes. One that is missing or null is empty.
// Numbers and escapes are judged only when they are converted.
struct MemberTable {
  const Extent* records = nullptr;
  const Extent* values = nullptr;  // For each record, one for each of the KeyPaths.
  size_t size = 0;
  std::string stray_key;  // The first one that no column reads, unless its whole object is read.
};

// Reports the `records` that are not exactly one object, and moves the others together.
MemberTable FindMembers(Text bytes, absl::Span<Extent> records, const KeyPaths& paths, Arena& arena,
                        InputFormat::ReportBad report);

// Nothing if an escape is not valid. REQUIRES: `inside` lies between the quotes of a JSON string.
std::optional<Text> DecodeJsonString(Text inside, Arena& arena);

}  // namespace nes
