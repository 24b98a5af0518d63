#pragma once

#include "nes-common/options.h"
#include "nes-runtime/input/format/input_format.h"

namespace nes {

// The last byte of what ends a record: by tuple_delimiter, else a carriage return if most lines end
// with only that, else a line feed.
char DetectTerminator(const Sample& sample, const Options& options);

// What line numbers count.
constexpr char LineEndFor(char terminator) { return terminator == '\r' ? '\r' : '\n'; }

}  // namespace nes
