// The first rows of a CSV input, split under each delimiter that it might have.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "nes-common/options.h"
#include "nes-connectors/csv/quoting.h"
#include "nes-connectors/text/type_guess.h"
#include "nes-runtime/input/format/input_format.h"

namespace nes {

struct Cell {
  Text value;  // Without its quotes.
  bool is_quoted = false;
  ValueKind kind = ValueKind::kNull;

  bool is_blank() const;
};

struct Row {
  absl::string_view line;  // Without its terminator.
  size_t end = 0;          // Within the sample, past that terminator.
  std::vector<Cell> cells;
  bool starts_like_comment = false;
  bool follows_gap = false;  // The line above is blank.

  // Without the blank cells at the end.
  size_t width() const;
  size_t CountFilled() const;

  // Whether it is like `,°C,[kPa],-`, with no value.
  bool LooksLikeUnits() const;
};

struct Opening {
  const char* start = nullptr;  // Of the sample.
  CsvSyntax syntax;
  size_t begin = 0;                // Past skip_rows, and a spreadsheet's `sep=;`.
  bool is_still_skipping = false;  // The sample ends within skip_rows.
  std::vector<Row> rows;           // Whole ones that are not blank lines.
};

// From 1.
size_t LineOf(const Row& row, const Opening& opening);

// The most likely one first. They refer to `sample` and `arena`.
std::vector<Opening> SplitOpenings(const Sample& sample, const Options& options, Arena& arena);

// What the option comment_prefix says, by default #. Empty for none.
std::string CommentPrefixOf(const Options& options);

}  // namespace nes
