#include "nes-connectors/csv/detection/layout_detection.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <tuple>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

#include "nes-common/conversion/utf8.h"
#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-connectors/csv/detection/header.h"
#include "nes-connectors/csv/detection/opening.h"
#include "nes-connectors/text/values/local_number.h"
#include "nes-connectors/text/words.h"

namespace nes {
namespace {

// After this many rows of data, no header is looked for.
constexpr size_t kEnoughData = 10;

bool IsChecked(Type type) {
  return IsNumber(type) || type == Type::kTimestamp || type == Type::kBoolean;
}

// Roughly: enough to tell data from a title, or one delimiter from another.
bool Suits(const Cell& cell, Type type) {
  if (type == Type::kBoolean) return ReadBooleanWord(cell.value.view()).has_value();
  if (type == Type::kTimestamp)
    return cell.kind == ValueKind::kTime || cell.kind == ValueKind::kNumber;
  return cell.kind == ValueKind::kNumber || LooksLikeIdentifier(cell.value.view());
}

// One way to read the input.
struct Attempt {
  const Opening* opening = nullptr;
  const Schema* schema = nullptr;
  std::optional<size_t> header;  // Among the rows.
  bool names_all = false;
  size_t fields = 0;
  absl::StatusOr<std::vector<size_t>> field_of_column;
  bool has_units = false;  // In the row below the header.

  absl::Span<const Row> body() const {
    return absl::MakeSpan(opening->rows).subspan(header ? *header + (has_units ? 2 : 1) : 0);
  }

  bool HasFields(const Row& row) const {
    return row.cells.size() >= fields && row.width() <= fields;
  }

  // How many of the row's cells have a value that does, or does not, suit a checked column.
  size_t Count(const Row& row, bool suits) const {
    size_t count = 0;
    for (size_t column = 0; column < schema->size(); ++column) {
      const Cell& cell = row.cells[(*field_of_column)[column]];
      const Type type = (*schema)[column].type;
      if (IsChecked(type) && cell.kind != ValueKind::kNull && Suits(cell, type) == suits) ++count;
    }
    return count;
  }

  bool IsFlawless(const Row& row) const { return HasFields(row) && Count(row, false) == 0; }

  bool IsData(const Row& row) const {
    return !row.starts_like_comment && HasFields(row) &&
           row.CountFilled() >= std::min<size_t>(fields, 2) &&
           (Count(row, false) == 0 || Count(row, true) > 0);
  }

  auto Merit() const {
    size_t flawless = 0;
    size_t shaped = 0;
    for (const Row& row : field_of_column.ok() ? body() : absl::Span<const Row>()) {
      flawless += IsFlawless(row) ? 1 : 0;
      shaped += HasFields(row) ? 1 : 0;
    }
    return std::tuple(names_all, header.has_value(), flawless, shaped);
  }
};

Attempt ByPosition(const Opening& opening, const Schema& schema) {
  std::vector<size_t> in_order(schema.size());
  std::iota(in_order.begin(), in_order.end(), 0);
  return {.opening = &opening,
          .schema = &schema,
          .fields = schema.size(),
          .field_of_column = std::move(in_order)};
}

Attempt ByHeader(const Opening& opening, const Schema& schema, size_t header, bool is_known) {
  const Row& row = opening.rows[header];
  const HeaderMatch match(row, schema);
  Attempt attempt{&opening,         &schema,
                  header,           match.is_complete(),
                  row.cells.size(), match.Arrange(is_known, opening.syntax.delimiter)};
  if (!attempt.field_of_column.ok()) return attempt;
  // Unnamed fields at the end count only if they hold something.
  attempt.fields = std::max(row.width(), std::ranges::max(*attempt.field_of_column) + 1);
  for (const Row& below : attempt.body()) {
    if (below.cells.size() == row.cells.size())
      attempt.fields = std::max(attempt.fields, below.width());
  }
  return attempt;
}

Attempt Try(const Opening& opening, const Expectation& expected) {
  const Schema& schema = expected.schema;
  Attempt plain = ByPosition(opening, schema);
  const bool is_known = expected.options.Has("header");
  if (is_known && !expected.options.GetBoolean("header")) return plain;
  std::optional<size_t> likely;
  size_t data_rows = 0;
  for (size_t index = 0; index < opening.rows.size() && data_rows < kEnoughData; ++index) {
    const Row& row = opening.rows[index];
    const HeaderMatch match(row, schema);
    // In a single column of text, a name below the first row is a value.
    if (match.is_complete() && (schema.size() > 1 || data_rows == 0))
      return ByHeader(opening, schema, index, is_known);
    if (!likely && data_rows == 0 && !row.starts_like_comment && match.is_likely()) likely = index;
    data_rows += plain.IsData(row) ? 1 : 0;
  }
  if (!likely && is_known) {
    const auto first = std::ranges::find(opening.rows, false, &Row::starts_like_comment);
    if (first != opening.rows.end()) likely = first - opening.rows.begin();
  }
  return likely ? ByHeader(opening, schema, *likely, is_known) : plain;
}

// One column needs no delimiter, so any but the first would only hide a bad record. Below a header,
// though, it can be what lets a decimal comma through.
Attempt Choose(const std::vector<Opening>& openings, const Expectation& expected) {
  const bool is_single = expected.schema.size() == 1;
  Attempt best = Try(openings.front(), expected);
  const bool is_lone_number = is_single && best.fields == 1 && IsNumber(expected.schema[0].type);
  if (is_single && best.names_all && !is_lone_number) return best;
  for (const Opening& opening : absl::MakeSpan(openings).subspan(1)) {
    Attempt attempt = Try(opening, expected);
    if (attempt.Merit() > best.Merit() && (!is_single || attempt.header)) best = std::move(attempt);
  }
  return best;
}

bool HasUnitsRow(const Attempt& attempt, const Options& options) {
  if (!attempt.header || attempt.body().empty()) return false;
  if (options.Has("units_row")) return options.GetBoolean("units_row");
  const Row& row = attempt.body().front();
  return row.LooksLikeUnits() && attempt.HasFields(row) && attempt.Count(row, true) == 0 &&
         attempt.Count(row, false) > 0;
}

// As in `a, b, c`.
bool IsPadded(const Row& header, char delimiter) {
  const size_t delimiters = header.cells.size() - 1;
  const std::string padded = {delimiter, ' '};
  const std::vector<absl::string_view> parts = absl::StrSplit(header.line, padded);
  return delimiters > 0 && parts.size() == delimiters + 1 && !header.starts_like_comment;
}

// The lines above the header that have more than one thing to say.
std::vector<const Row*> TabularTitles(const Attempt& attempt) {
  std::vector<const Row*> titles;
  for (const Row& row : absl::MakeSpan(attempt.opening->rows).first(attempt.header.value_or(0))) {
    if (!row.starts_like_comment && row.CountFilled() > 1) titles.push_back(&row);
  }
  return titles;
}

// Rows above the header are data if they fit it, or if they begin with values as the rows of
// another table would.
absl::Status CheckTitles(const Attempt& attempt) {
  size_t with_values = 0;
  for (const Row& row : absl::MakeSpan(attempt.opening->rows).first(attempt.header.value_or(0))) {
    const ValueKind kind = row.cells[0].kind;
    with_values +=
        row.CountFilled() > 1 && (kind == ValueKind::kNumber || kind == ValueKind::kTime) ? 1 : 0;
    if (!attempt.IsData(row) && with_values < 2) continue;
    const size_t line = LineOf(attempt.opening->rows[*attempt.header], *attempt.opening);
    return InvalidInput(
        "Line %d names the columns, but %s above it looks like data. Set skip_rows = %d to leave "
        "out all above it, or split the file there.",
        line, Excerpt(row.line), line - 1);
  }
  return absl::OkStatus();
}

void DetectComments(const Attempt& attempt, const Options& options, CsvShape& shape) {
  shape.comment_prefix = CommentPrefixOf(options);
  if (options.Has("comment_prefix")) return;
  const auto first = std::ranges::find(*attempt.field_of_column, 0);
  shape.may_start_like_comment =
      first == attempt.field_of_column->end() ||
      !IsChecked((*attempt.schema)[first - attempt.field_of_column->begin()].type);
  const auto is_numbered = [&](const Row& row) {
    return row.starts_like_comment && attempt.HasFields(row) && !absl::StartsWith(row.line, "# ");
  };
  // Values such as #12 or #ff0000.
  const absl::Span<const Row> body = attempt.body();
  const bool is_data = shape.may_start_like_comment
                           ? std::ranges::any_of(body, is_numbered)
                           : !body.empty() && std::ranges::all_of(body, is_numbered);
  if (is_data) shape.comment_prefix.clear();
}

// Spreadsheets pad with rows such as `,,`, but that is also how we write a row of NULLs. So they
// are kept if they could be one, in a file that could be ours.
bool SkipsEmptyRows(const Attempt& attempt, const Sample& sample, const Expectation& expected) {
  if (expected.options.Has("skip_empty_rows"))
    return expected.options.GetBoolean("skip_empty_rows");
  if (expected.is_inferred) return true;
  const auto may_be_empty = [](const Column& column) {
    return column.nullable || column.type == Type::kText;
  };
  if (!std::ranges::all_of(expected.schema, may_be_empty)) return true;
  if (!attempt.header) return false;
  const Opening& opening = *attempt.opening;
  const Row& header = opening.rows[*attempt.header];
  const bool has_other_delimiter =
      opening.syntax.delimiter != ',' && !expected.options.Has("field_delimiter");
  const bool has_other_line_end =
      absl::StrContains(sample.bytes.view().substr(0, header.end), '\r') &&
      !expected.options.Has("tuple_delimiter");
  return header.line.data() != sample.bytes.data || has_other_delimiter || has_other_line_end ||
         !std::ranges::all_of(expected.schema, &Column::nullable);
}

CsvShape ShapeOf(const Attempt& attempt, const Sample& sample, const Expectation& expected) {
  const Schema& schema = expected.schema;
  CsvShape shape{.syntax = attempt.opening->syntax,
                 .fields = attempt.fields,
                 .has_header = attempt.header.has_value()};
  DetectComments(attempt, expected.options, shape);
  shape.skips_empty_rows = SkipsEmptyRows(attempt, sample, expected);
  shape.keeps_empty_lines = shape.fields == 1 && schema[0].nullable && !shape.skips_empty_rows;

  const auto trails = [&](const Row& row) {
    return row.starts_like_comment || (attempt.HasFields(row) && row.cells.size() > attempt.fields);
  };
  const absl::Span<const Row> body = attempt.body();
  shape.allows_trailing_delimiters = !body.empty() && std::ranges::all_of(body, trails);
  if (attempt.header) {
    const Row& header = attempt.opening->rows[*attempt.header];
    shape.trims_text = IsPadded(header, shape.syntax.delimiter);
    shape.allows_trailing_delimiters |= header.cells.size() > attempt.fields;
    // Where all is text, a row may well equal the header.
    if (std::ranges::any_of(schema, IsChecked, &Column::type))
      shape.repeated_header = std::string(header.line);
  }
  if (expected.options.Has("trim_text"))
    shape.trims_text = expected.options.GetBoolean("trim_text");
  for (size_t column = 0; column < schema.size(); ++column) {
    const size_t field = (*attempt.field_of_column)[column];
    if (field + 1 == shape.fields && schema[column].type == Type::kChar)
      shape.syntax.lone_quote_field = field;
  }
  return shape;
}

std::vector<std::string> ListGuesses(const Attempt& attempt, const CsvShape& shape,
                                     size_t title_lines, const Options& options) {
  const bool has_comments = std::ranges::any_of(attempt.body(), &Row::starts_like_comment);
  const bool has_empty_rows = std::ranges::count(attempt.body(), 0, &Row::CountFilled) > 0;
  const char* comment_prefix = shape.comment_prefix.empty() ? "'none'" : "'#'";
  const char* skips_empty_rows = shape.skips_empty_rows ? "TRUE" : "FALSE";
  const auto quote = [](char character) {
    return absl::StrCat("'", Printable({&character, 1}), "'");
  };
  const std::vector<std::pair<std::string, std::string>> found = {
      {"field_delimiter", quote(shape.syntax.delimiter)},
      {"tuple_delimiter", shape.syntax.terminator == '\r' ? quote('\r') : ""},
      {"header", shape.has_header ? "TRUE" : "FALSE"},
      {"skip_rows", title_lines > 0 ? absl::StrCat(title_lines) : ""},
      {"units_row", attempt.has_units ? "TRUE" : ""},
      {"trim_text", shape.trims_text ? "TRUE" : ""},
      {"comment_prefix", has_comments ? comment_prefix : ""},
      {"skip_empty_rows", has_empty_rows ? skips_empty_rows : ""},
  };
  std::vector<std::string> guesses;
  for (const auto& [option, value] : found) {
    if (!value.empty() && !options.Has(option))
      guesses.push_back(absl::StrCat(option, " = ", value));
  }
  return guesses;
}

std::vector<std::string> ListWarnings(const Attempt& attempt, const CsvShape& shape,
                                      const Expectation& expected) {
  std::vector<std::string> warnings;
  if (!attempt.header) return warnings;
  const absl::Span<const Row> body = attempt.body();
  if (const std::vector<const Row*> titles = TabularTitles(attempt); titles.size() > 1) {
    const size_t lines = LineOf(attempt.opening->rows[*attempt.header], *attempt.opening) - 1;
    warnings.push_back(
        absl::StrFormat("The %1$d lines above the header, such as %2$s, are skipped as titles. To "
                        "say so, set skip_rows = %1$d.",
                        lines, Excerpt(titles.back()->line)));
  }
  if (attempt.has_units && !expected.options.Has("units_row")) {
    warnings.push_back(
        absl::StrCat(Excerpt(attempt.opening->rows[*attempt.header + 1].line),
                     " is taken for units, and skipped. To say so, or otherwise, set units_row."));
  }
  const auto is_empty = [](const Row& row) {
    return row.CountFilled() == 0;
  };
  const auto lacks_first = [](const Row& row) {
    return row.cells[0].is_blank();
  };
  const bool seems_padded =
      std::ranges::any_of(body, is_empty) &&
      std::ranges::count_if(body, is_empty) == std::ranges::count_if(body, lacks_first);
  if (seems_padded && !shape.skips_empty_rows && !expected.options.Has("skip_empty_rows")) {
    warnings.emplace_back(
        "Rows with only empty fields are read as NULLs. If they are padding, set skip_empty_rows = "
        "TRUE.");
  }
  if (expected.is_inferred && attempt.fields > expected.schema.size()) {
    warnings.emplace_back(
        "Its header has more columns than were inferred. To read them, declare the columns.");
  }
  return warnings;
}

}  // namespace

absl::StatusOr<DetectedLayout> DetectLayout(const Sample& sample, const Expectation& expected) {
  Arena arena;
  const std::vector<Opening> openings = SplitOpenings(sample, expected.options, arena);
  Attempt attempt = Choose(openings, expected);
  if (!attempt.field_of_column.ok() && expected.is_inferred) {
    return InvalidInput(
        "Its header %s lacks a column that other files of the pattern have. Declare those that all "
        "share.",
        Excerpt(attempt.opening->rows[*attempt.header].line));
  }
  NES_RETURN_IF_ERROR(attempt.field_of_column.status());
  NES_RETURN_IF_ERROR(CheckTitles(attempt));
  attempt.has_units = HasUnitsRow(attempt, expected.options);

  const Opening& opening = *attempt.opening;
  const CsvShape shape = ShapeOf(attempt, sample, expected);
  Detection detection{.preamble = opening.begin,
                      .certainty = Detection::Certainty::kNone,
                      .warnings = ListWarnings(attempt, shape, expected)};
  size_t title_lines = 0;
  if (attempt.header) {
    title_lines = LineOf(opening.rows[*attempt.header], opening) - 1;
    detection.preamble = opening.rows[*attempt.header + (attempt.has_units ? 1 : 0)].end;
  }
  if (detection.preamble > 0) detection.certainty = Detection::Certainty::kFair;
  const auto settles = [&](const Row& row) {
    return attempt.header || attempt.IsData(row) ||
           (attempt.IsFlawless(row) && !row.starts_like_comment);
  };
  if (std::ranges::any_of(attempt.body(), settles))
    detection.certainty = Detection::Certainty::kFull;
  if (opening.is_still_skipping) detection.certainty = Detection::Certainty::kTooEarly;
  detection.has_header = shape.has_header;
  detection.guesses = ListGuesses(attempt, shape, title_lines, expected.options);
  return DetectedLayout{.layout = {shape, *attempt.field_of_column},
                        .detection = std::move(detection)};
}

}  // namespace nes
