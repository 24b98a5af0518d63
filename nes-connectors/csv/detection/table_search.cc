#include "nes-connectors/csv/detection/table_search.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

#include "nes-common/status.h"
#include "nes-common/suggestion.h"

namespace nes {
namespace {

using Rows = std::vector<const Row*>;

bool IsTyped(ValueKind kind) { return kind != ValueKind::kNull && kind != ValueKind::kText; }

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

// Looks among the rows that have the table's size.
class HeaderSearch {
 public:
  HeaderSearch(Rows rows, size_t fields) : rows_(std::move(rows)), fields_(fields) {}

  absl::StatusOr<const Row*> Find() const {
    const Row* first_named = nullptr;
    for (size_t index = 0; index < rows_.size(); ++index) {
      const std::vector<ValueKind> kinds = KindsBelow(index);
      if (Fits(*rows_[index], kinds)) break;
      if (!HasNames(*rows_[index], kinds)) continue;
      if (std::ranges::any_of(kinds, IsTyped)) return OnlyOne(first_named, rows_[index]);
      if (first_named == nullptr) first_named = rows_[index];
    }
    return first_named;
  }

 private:
  // For each field, the one kind that its values have below that row.
  std::vector<ValueKind> KindsBelow(size_t index) const {
    std::vector<ValueKind> kinds(fields_, ValueKind::kNull);
    for (const Row* row : absl::MakeSpan(rows_).subspan(index + 1)) {
      if (row->line == rows_[index]->line) continue;
      for (size_t field = 0; field < fields_; ++field) {
        const ValueKind kind = row->cells[field].kind;
        if (kind == ValueKind::kNull || kind == kinds[field]) continue;
        kinds[field] = kinds[field] == ValueKind::kNull ? kind : ValueKind::kText;
      }
    }
    return kinds;
  }

  // Whether the row is data. Channels may be named by numbers, as in `time,0,1`, but then the first
  // column has a name where values would be.
  static bool Fits(const Row& row, const std::vector<ValueKind>& kinds) {
    if (IsTyped(kinds[0]) && row.cells[0].kind == ValueKind::kText &&
        !std::ranges::any_of(row.cells[0].value.view(), absl::ascii_isdigit))
      return false;
    for (size_t field = 0; field < kinds.size(); ++field) {
      const ValueKind kind = row.cells[field].kind;
      if (IsTyped(kind) && kind != ValueKind::kBoolean &&
          (kind == kinds[field] || kinds[field] == ValueKind::kNull))
        return true;
    }
    return false;
  }

  // A title that a spreadsheet has padded fills at most half of the cells.
  bool HasNames(const Row& row, const std::vector<ValueKind>& kinds) const {
    size_t names = 0;
    for (size_t field = 0; field < fields_; ++field) {
      const Cell& cell = row.cells[field];
      const bool is_value =
          IsTyped(cell.kind) && !IsTyped(kinds[0]) && cell.kind != ValueKind::kBoolean;
      const bool is_word = cell.kind == ValueKind::kBoolean &&
                           kinds[field] == ValueKind::kBoolean && cell.value.size > 1;
      if (is_value || is_word) return false;
      names += cell.is_blank() ? 0 : 1;
    }
    const bool lacks_only_first = row.cells[0].is_blank() && names + 1 == fields_;
    return 2 * names > fields_ || lacks_only_first;
  }

  static absl::StatusOr<const Row*> OnlyOne(const Row* upper, const Row* lower) {
    if (upper == nullptr) return lower;
    // A title may stand apart, with empty lines below it.
    const char* const after_upper = upper->line.data() + upper->line.size();
    const absl::string_view between(after_upper, lower->line.data() - after_upper);
    if (upper + 1 == lower && std::ranges::count(between, '\n') > 1) return lower;
    return InvalidInput(
        "Both %s and %s could be the header. If it is the first, set header = TRUE; if that is a "
        "title, set skip_rows. Options go in File(file_path = '...', ...).",
        Excerpt(upper->line), Excerpt(lower->line));
  }

  Rows rows_;
  size_t fields_;
};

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
  FoundTable table{.opening = &*std::ranges::max_element(openings, {}, Regularity)};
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
    if (options.GetBoolean("header")) table.header = rows.front();
  } else {
    NES_ASSIGN_OR_RETURN(table.header, HeaderSearch(rows, table.fields).Find());
    if (table.header == nullptr) table.header = CommentedHeader(*table.opening, rows.front(), size);
  }
  // Rows that lack what the header names are bad; they do not make it a title.
  if (table.header == nullptr && first->width() > table.fields &&
      std::ranges::none_of(first->cells, IsTyped, &Cell::kind)) {
    table.header = first;
    table.fields = first->width();
  }
  if (table.header == nullptr) table.fields = std::max(table.fields, size - 1);
  table.data_begin = table.header == nullptr
                         ? table.opening->begin
                         : std::max(table.header->end, units == nullptr ? 0 : units->end);
  return table;
}

}  // namespace nes
