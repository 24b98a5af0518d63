#include "nes-connectors/csv/shape.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"

#include "nes-common/conversion/utf8.h"
#include "nes-connectors/text/words.h"

namespace nes {

bool CsvShape::IsComment(absl::string_view line, size_t line_fields) const {
  if (comment_prefix.empty() || !absl::StartsWith(line, comment_prefix)) return false;
  if (IsSpreadsheetError(line.substr(0, line.find(syntax.delimiter)))) return false;
  return !may_start_like_comment || line_fields != fields ||
         absl::StartsWith(line.substr(comment_prefix.size()), " ");
}

bool CsvShape::IsNoRecord(absl::string_view line, size_t line_fields) const {
  const auto is_filler = [&](char byte) {
    return byte == syntax.delimiter || absl::ascii_isspace(byte);
  };
  if (std::ranges::all_of(line, is_filler))
    return line_fields == 1 ? !keeps_empty_lines : skips_empty_rows;
  if (line == "\x1A") return true;  // The end of a file under DOS.
  if (IsComment(line, line_fields)) {
    // Its quotes may have taken in further lines, which must not vanish with it.
    return !absl::StrContains(line, syntax.terminator);
  }
  return absl::StripSuffix(absl::StripPrefix(line, kByteOrderMark), "\r") == repeated_header;
}

std::array<bool, 256> CsvShape::DoubtfulStarts() const {
  std::array<bool, 256> starts{};
  std::fill_n(starts.begin(), ' ' + 1, true);  // Blanks and control characters.
  for (const char byte : {syntax.delimiter, syntax.terminator, kByteOrderMark[0], comment_prefix[0],
                          repeated_header[0]}) {
    starts[static_cast<uint8_t>(byte)] = true;
  }
  return starts;
}

}  // namespace nes
