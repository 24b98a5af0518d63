#pragma once

#include <memory>
#include <vector>

#include "nes-connectors/json/splitting/member_table.h"
#include "nes-connectors/text/spelling.h"

namespace nes {

// A string's text, and any other value as it was written. A string with a bad escape keeps its
// quotes, so that it converts to no type.
Text Unwrap(Text raw, Arena& arena);

std::unique_ptr<InputFormat> MakeJsonFormat(JsonFraming framing, const Expectation& expected,
                                            std::vector<Spelling> spellings);

}  // namespace nes
