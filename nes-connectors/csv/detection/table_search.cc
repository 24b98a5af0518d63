#include "nes-connectors/csv/detection/table_search.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-connectors/csv/detection/header_search.h"

namespace nes {
namespace {

using Rows = std::vector<const Row*>;

// Without empty rows, and without comments unless there is nothing else.
Rows ContentOf(const Opening& opening) {
  const bool has_plain_rows =
      std::ranges::count(opening.rows, false, &Row::starts_like_comment) > 1;
  Rows rows;
  for (const Row& row : opening.rows) {
    const bool is_comment =
        row.starts_like_comment && (has_plain_rows || absl::StartsWith(row.line, "# "));
    if (row.CountFilled() > 0 && !is_comment) rows.push_back(&row);
  }
  return rows;
}

// The number of cells that most rows have. Titles are narrower than tables, so the larger wins a
// tie.
size_t UsualSize(const Rows& rows) {
  std::map<size_t, size_t> counts;
  for (const Row* row : rows) counts[row->cells.size()] += row->cells.size() > 1 ? 4 : 1;
  const auto most = std::ranges::max_element(counts.rbegin(), counts.rend(), {},
                                             [](const auto& entry) { return entry.second; });
  return most == counts.rend() ? 0 : most->first;
}

// The share of regular rows, plus that of cells that are more than text. Any input is regular as
// one column, so that counts only by its values.
double Regularity(const Opening& opening) {
  const Rows rows = ContentOf(opening);
  const size_t size = UsualSize(rows);
  double regular = 0;
  double typed = 0;
  for (const Row* row : rows) {
    if (row->cells.size() != size) continue;
    regular += 1;
    typed += static_cast<double>(std::ranges::count_if(row->cells, IsTyped, &Cell::kind));
  }
  if (rows.empty()) return 0;
  const double regular_share = regular / static_cast<double>(rows.size());
  const double typed_share = typed / static_cast<double>(rows.size() * size);
  if (size > 1) return regular_share + typed_share;
  constexpr double kSingleColumn = 0.2;
  return regular_share * (kSingleColumn + (typed_share * (2 - kSingleColumn)));
}

// A delimiter that never occurs gives one column. That must not win by reading the first choice's
// delimiter as a decimal comma, since 1000,512 may well be two numbers.
const Opening& ChooseOpening(const std::vector<Opening>& openings) {
  const Opening& best = *std::ranges::max_element(openings, {}, Regularity);
  const bool is_single = UsualSize(ContentOf(best)) == 1;
  return is_single && Regularity(openings.front()) >= 1 ? openings.front() : best;
}

absl::Status CheckFields(const FoundTable& table, const Row& first, const Row& last,
                         const Options& options) {
  const Cell& value = last.cells[0];
  const bool has_blanks = absl::StrContains(absl::StripAsciiWhitespace(value.value.view()), ' ');
  if (table.fields == 1 && value.kind == ValueKind::kNumber && has_blanks &&
      !options.Has("field_delimiter")) {
    return InvalidInput(
        "%s may be one number or several. Set field_delimiter = ' ' for several, or ',' for one.",
        Excerpt(last.line));
  }
  const bool is_narrower = first.cells.size() < table.fields && first.CountFilled() > 0;
  if (table.header != nullptr || !is_narrower || options.Has("on_error")) return absl::OkStatus();
  const bool may_be_decimal =
      first.cells.size() == 1 && table.fields == 2 && table.opening->syntax.delimiter == ',';
  return InvalidInput(
      "%s has %s, but the rows below it have %d. To leave it out, set skip_rows = %d.%s Options go "
      "in File(file_path = '...', ...).",
      Excerpt(first.line), CountOf(first.cells.size(), "field"), table.fields,
      LineOf(first, *table.opening),
      may_be_decimal ? " If it names one column of numbers such as 12,5, set decimal_mark = ','."
                     : "");
}

// Removes the row of units below a row of names, before it can be taken for the header.
const Row* TakeUnitsRow(const Options& options, Rows& rows) {
  const auto has_values = [](const Row* row) {
    return std::ranges::any_of(row->cells, IsTyped, &Cell::kind);
  };
  const auto data = std::ranges::find_if(rows, has_values);
  if (data == rows.end() || data - rows.begin() < 2) return nullptr;
  const Row* units = *(data - 1);
  bool is_above_value = false;
  for (size_t field = 0; field < std::min(units->width(), (*data)->width()); ++field) {
    is_above_value |=
        units->cells[field].kind == ValueKind::kText && IsTyped((*data)->cells[field].kind);
  }
  const bool is_likely = is_above_value && units->LooksLikeUnits();
  const bool has_names_above = (*(data - 2))->CountFilled() >= units->CountFilled();
  if (!(options.Has("units_row") ? options.GetBoolean("units_row") : is_likely && has_names_above))
    return nullptr;
  rows.erase(data - 1);
  return units;
}

// As in `# time,value`, right above the data.
const Row* CommentedHeader(const Opening& opening, const Row* first_data, size_t size) {
  if (first_data == opening.rows.data()) return nullptr;
  const Row* above = first_data - 1;
  const bool has_names =
      above->CountFilled() == size && std::ranges::none_of(above->cells, IsTyped, &Cell::kind);
  return above->starts_like_comment && above->cells.size() == size && size > 1 && has_names
             ? above
             : nullptr;
}

}  // namespace

absl::StatusOr<FoundTable> FindTable(const std::vector<Opening>& openings, const Options& options) {
  FoundTable table{.opening = &ChooseOpening(openings)};
  Rows rows = ContentOf(*table.opening);
  if (rows.empty()) return table;
  const size_t size = UsualSize(rows);
  for (const Row* row : rows) {
    if (row->cells.size() == size) table.fields = std::max(table.fields, row->width());
  }
  const Row* first = rows.front();
  std::erase_if(rows, [&](const Row* row) {
    return row->cells.size() < table.fields || row->width() > table.fields;
  });
  const Row* units = TakeUnitsRow(options, rows);
  if (options.Has("header")) {
    // A first row that is narrower may be a title or, as R writes it, lack a name. Only the user
    // knows.
    const bool has_values =
        first != rows.front() && std::ranges::any_of(rows.front()->cells, IsTyped, &Cell::kind);
    if (options.GetBoolean("header") && !has_values) table.header = rows.front();
  } else {
    NES_ASSIGN_OR_RETURN(table.header, FindHeader(*table.opening, rows, table.fields));
    if (table.header == nullptr) table.header = CommentedHeader(*table.opening, rows.front(), size);
  }
  // Rows that lack what the header names are bad; they do not make it a title.
  if (table.header == nullptr && first->width() > table.fields &&
      std::ranges::none_of(first->cells, IsTyped, &Cell::kind)) {
    table.header = first;
    table.fields = first->width();
  }
  if (table.header == nullptr) table.fields = std::max(table.fields, size - 1);
  NES_RETURN_IF_ERROR(CheckFields(table, *first, *rows.back(), options));
  table.data_begin = table.header == nullptr
                         ? table.opening->begin
                         : std::max(table.header->end, units == nullptr ? 0 : units->end);
  return table;
}

}  // namespace nes
