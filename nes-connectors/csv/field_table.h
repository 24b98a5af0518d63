// Where each field of a block of CSV lies.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"

#include "nes-common/data/arena.h"
#include "nes-connectors/csv/shape.h"
#include "nes-runtime/input/format/input_format.h"

namespace nes {

// Field `f` of record `r` lies strictly between bounds[r * stride + f] and the next entry. The
// bound before the block's first byte is -1, wrapped around.
struct FieldTable {
  const uint32_t* bounds = nullptr;
  size_t stride = 0;
  size_t records = 0;
  size_t lines = 0;
  bool has_quotes = false;
};

// For regular records the SIMD index is the table as it is. Stray quotes, comments, empty lines and
// bad records cost one more pass over the index.
FieldTable SplitIntoFields(Text bytes, const CsvShape& shape, Arena& arena,
                           InputFormat::ReportBad report);

// A sentence on why `record` may not split as expected, after a blank. Empty if nothing stands out.
std::string GuessWhyUnsplittable(absl::string_view record, char delimiter);

}  // namespace nes
