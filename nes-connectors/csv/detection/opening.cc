#include "nes-connectors/csv/detection/opening.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"

#include "nes-common/simd/scan.h"
#include "nes-connectors/csv/csv_records.h"
#include "nes-connectors/text/lines.h"
#include "nes-connectors/text/words.h"

namespace nes {
namespace {

// A header must be among this many lines.
constexpr size_t kMostRows = 300;

std::vector<Cell> SplitCells(absl::string_view line, const CsvSyntax& syntax,
                             const TimestampReader& timestamps, Arena& arena) {
  std::vector<Cell> cells;
  QuotedFields quoted_fields(line, syntax);
  auto quoted = quoted_fields.Next();
  for (size_t begin = 0; begin <= line.size();) {
    size_t end = std::min(line.find(syntax.delimiter, begin), line.size());
    if (quoted && quoted->open < end) {
      end = std::min(line.find(syntax.delimiter, quoted->end), line.size());
      quoted = quoted_fields.Next();
    }
    const Text raw{.data = line.data() + begin, .size = end - begin};
    const Text value = syntax.has_quoting ? Unquote(raw, arena) : raw;
    const bool is_quoted = value.size != raw.size;
    cells.push_back({value, is_quoted, KindOf(value, is_quoted, timestamps)});
    begin = end + 1;
  }
  return cells;
}

void SplitRows(const Sample& sample, const Options& options, Arena& arena, Opening& opening) {
  const CsvSyntax& syntax = opening.syntax;
  const TimestampReader timestamps(options);
  const std::string comment = CommentPrefixOf(options);
  absl::string_view rest =
      WithoutFinalLineEnd(sample.bytes, syntax.terminator).view().substr(opening.begin);
  if (!sample.is_whole) rest = rest.substr(0, MeasureCsvRecords(rest, syntax));
  bool is_blank = false;
  while (!rest.empty() && opening.rows.size() < kMostRows) {
    const absl::string_view record = rest.substr(0, MeasureFirstCsvRecord(rest, syntax));
    rest.remove_prefix(record.size());
    const absl::string_view line =
        absl::StripSuffix(absl::StripSuffix(record, {&syntax.terminator, 1}), "\r");
    const bool follows_gap = std::exchange(is_blank, absl::StripAsciiWhitespace(line).empty());
    if (is_blank) continue;
    Row row{.line = line,
            .end = static_cast<size_t>(rest.data() - sample.bytes.data),
            .cells = SplitCells(line, syntax, timestamps, arena),
            .follows_gap = follows_gap};
    row.starts_like_comment = !comment.empty() && absl::StartsWith(line, comment) &&
                              !IsSpreadsheetError(row.cells[0].value.view());
    opening.rows.push_back(std::move(row));
  }
}

// Where the line ends that begins at `begin`.
size_t SkipLine(absl::string_view bytes, size_t begin, char terminator) {
  return std::min(bytes.find(terminator, begin), bytes.size() - 1) + 1;
}

}  // namespace

bool Cell::is_blank() const {
  return !is_quoted && absl::StripAsciiWhitespace(value.view()).empty();
}

size_t Row::width() const {
  return std::ranges::find_if_not(cells.rbegin(), cells.rend(), &Cell::is_blank).base() -
         cells.begin();
}

size_t Row::CountFilled() const {
  return cells.size() - std::ranges::count_if(cells, &Cell::is_blank);
}

bool Row::LooksLikeUnits() const {
  constexpr size_t kLongestUnit = 20;
  bool has_unit = false;
  for (const Cell& cell : cells) {
    if (cell.kind == ValueKind::kNull) continue;
    const absl::string_view text = absl::StripAsciiWhitespace(cell.value.view());
    const bool is_value = cell.kind == ValueKind::kNumber || cell.kind == ValueKind::kTime;
    if (is_value || text.size() > kLongestUnit) return false;
    const bool is_bracketed = absl::StartsWith(text, "[") || absl::StartsWith(text, "(");
    const bool is_short_with_sign =
        text.size() <= 6 && (absl::StrContains(text, "°") || absl::StrContains(text, '%') ||
                             absl::StrContains(text, '/'));
    has_unit = has_unit || is_bracketed || is_short_with_sign ||
               (cells[0].kind == ValueKind::kNull && text.size() <= 6);
  }
  return has_unit && !starts_like_comment;
}

size_t LineOf(const Row& row, const Opening& opening) {
  const absl::string_view above(opening.start, row.line.data() - opening.start);
  return CountBytes(above, LineEndFor(opening.syntax.terminator)) + 1;
}

std::string CommentPrefixOf(const Options& options) {
  if (!options.Has("comment_prefix")) return "#";
  const std::string& prefix = options.GetText("comment_prefix");
  return absl::EqualsIgnoreCase(prefix, "none") ? "" : prefix;
}

std::vector<Opening> SplitOpenings(const Sample& sample, const Options& options, Arena& arena) {
  Opening first{.start = sample.bytes.data,
                .syntax = {.terminator = DetectTerminator(sample, options),
                           .has_quoting = options.GetBoolean("allow_commas_in_strings")}};
  const char terminator = first.syntax.terminator;
  const absl::string_view bytes = WithoutFinalLineEnd(sample.bytes, terminator).view();
  const uint64_t skipped = options.Has("skip_rows") ? options.GetCount("skip_rows") : 0;
  for (uint64_t line = 0; line < skipped && first.begin < bytes.size(); ++line) {
    first.begin = SkipLine(bytes, first.begin, terminator);
  }

  first.is_still_skipping = CountBytes(bytes.substr(0, first.begin), terminator) < skipped;

  // A comma that is the decimal mark is the least likely delimiter.
  const bool has_decimal_comma =
      options.Has("decimal_mark") && options.GetText("decimal_mark") == ",";
  std::string delimiters = has_decimal_comma ? ";\t|," : ",;\t|";
  absl::string_view hint =
      bytes.substr(first.begin, SkipLine(bytes, first.begin, terminator) - first.begin);
  if (absl::ConsumePrefix(&hint, "sep=") && hint.size() >= 2 && hint[0] != '"' &&
      hint[0] != terminator && absl::StripAsciiWhitespace(hint.substr(1)).empty()) {
    delimiters = std::string(hint.substr(0, 1));
    first.begin = SkipLine(bytes, first.begin, terminator);
  }
  if (options.Has("field_delimiter")) delimiters = options.GetText("field_delimiter");

  std::vector<Opening> openings;
  bool has_single_column = false;
  for (const char delimiter : delimiters) {
    if (delimiter == terminator && delimiters.size() > 1) continue;
    const bool occurs = absl::StrContains(bytes.substr(0, size_t{64} << 10), delimiter);
    // Those that do not occur all give one column, so one of them is enough.
    if (!occurs && std::exchange(has_single_column, true)) continue;
    Opening& opening = openings.emplace_back(first);
    opening.syntax.delimiter = delimiter;
    SplitRows(sample, options, arena, opening);
  }
  return openings;
}

}  // namespace nes
