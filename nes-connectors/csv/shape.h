// What a record of one CSV input looks like, and which lines are none.
#pragma once

#include <array>
#include <cstddef>
#include <string>

#include "absl/strings/string_view.h"

#include "nes-connectors/csv/quoting.h"

namespace nes {

struct CsvShape {
  CsvSyntax syntax;
  size_t fields = 0;  // In each record.
  bool has_header = false;
  bool allows_trailing_delimiters = false;
  bool trims_text = false;
  bool skips_empty_rows = false;   // Such as `,,`. Otherwise they hold NULLs.
  bool keeps_empty_lines = false;  // With a single nullable column, they are how NULL is written.
  std::string comment_prefix;      // Empty if there are no comments.
  // The first column is text, so a line with the right fields needs a blank after the prefix.
  bool may_start_like_comment = false;
  std::string repeated_header;  // Skipped where it recurs, as in files that were joined.

  // Whether `line`, which has no terminator, is a comment, an empty row or the header again.
  bool IsNoRecord(absl::string_view line, size_t line_fields) const;

  // For each byte, whether that can hold for a line which begins with it.
  std::array<bool, 256> DoubtfulStarts() const;

  bool IsComment(absl::string_view line, size_t line_fields) const;
};

}  // namespace nes
