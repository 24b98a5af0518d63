// Finds the separators of CSV 64 bytes at a time, with the best instructions that this CPU has.
//
// Quoting is *orderly* if each quote stands right at the start or end of a field, or is doubled
// within one. Only then does the number of quotes before a separator tell whether it is data.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "absl/strings/string_view.h"

#include "nes-connectors/csv/quoting.h"

namespace nes {

struct SeparatorCounts {
  size_t separators = 0;
  size_t record_ends = 0;  // Among those.
  size_t terminators = 0;  // Also the quoted ones.
  bool has_quotes = false;
};

// Writes the position of each delimiter and terminator that is not quoted. Returns nothing unless
// all quoting is orderly and closed. REQUIRES: `bytes` start with a record, and `positions` has
// room for bytes.size() + kIndexSlack entries.
std::optional<SeparatorCounts> IndexSeparators(absl::string_view bytes, const CsvSyntax& syntax,
                                               uint32_t* positions);

// The size of `bytes` up to their last terminator that is not quoted, if all quoting is orderly.
std::optional<size_t> MeasureOrderlyRecords(absl::string_view bytes, const CsvSyntax& syntax);

}  // namespace nes
