#include "nes-connectors/csv/detection/header_search.h"

#include <algorithm>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

#include "nes-common/conversion/utf8.h"
#include "nes-common/status.h"
#include "nes-common/suggestion.h"

namespace nes {
namespace {

using Rows = absl::Span<const Row* const>;
using Kinds = std::vector<ValueKind>;

// After this many rows of text, the first of them is no title.
constexpr size_t kMostWideTitles = 3;

bool Repeats(const Row& row, const Row& header) {
  return absl::StripPrefix(row.line, kByteOrderMark) == header.line;
}

// For each field, the one kind that its values have in the rows after the first.
Kinds KindsBelow(Rows rows, size_t fields) {
  Kinds kinds(fields, ValueKind::kNull);
  for (const Row* row : rows.subspan(1)) {
    if (Repeats(*row, *rows[0])) continue;
    for (size_t field = 0; field < fields; ++field) {
      const ValueKind kind = row->cells[field].kind;
      if (kind == ValueKind::kNull || kind == kinds[field]) continue;
      kinds[field] = kinds[field] == ValueKind::kNull ? kind : ValueKind::kText;
    }
  }
  return kinds;
}

// With a 9 for each run of digits, so that T=23.5 and T=4.25 are alike.
std::string PatternOf(const Cell& cell) {
  std::string pattern;
  for (const char byte : absl::StripAsciiWhitespace(cell.value.view())) {
    const bool is_digit = absl::ascii_isdigit(byte);
    if (!is_digit || !pattern.ends_with('9')) pattern += is_digit ? '9' : byte;
  }
  return pattern;
}

// Whether the first row has a text like one below it, which a name would not be.
bool ResemblesRest(Rows rows, size_t fields) {
  constexpr size_t kCompared = 20;
  for (size_t field = 0; field < fields; ++field) {
    if (rows[0]->cells[field].kind != ValueKind::kText) continue;
    const std::string pattern = PatternOf(rows[0]->cells[field]);
    for (const Row* row : rows.subspan(1, kCompared)) {
      if (!Repeats(*row, *rows[0]) && PatternOf(row->cells[field]) == pattern) return true;
    }
  }
  return false;
}

// As pandas names columns that have no names: `,0,1,2`.
bool IsNumbering(const Row& row, size_t fields) {
  for (size_t field = 1; field < fields; ++field) {
    if (row.cells[field].value.view() != absl::StrCat(field - 1)) return false;
  }
  return fields > 2 && row.cells[0].is_blank();
}

// Channels may be named by numbers, as in `time,0,1`, but then the first column has a name where
// values would be.
bool HasValues(const Row& row, const Kinds& kinds) {
  const Cell& first = row.cells[0];
  const bool is_word = first.kind == ValueKind::kText &&
                       std::ranges::none_of(first.value.view(), absl::ascii_isdigit);
  if (IsTyped(kinds[0]) && is_word) return false;
  for (size_t field = 0; field < kinds.size(); ++field) {
    const ValueKind kind = row.cells[field].kind;
    const bool fits = kind == kinds[field] || kinds[field] == ValueKind::kNull;
    if (IsTyped(kind) && kind != ValueKind::kBoolean && fits) return true;
  }
  return false;
}

// A title that a spreadsheet has padded fills at most half of the cells.
bool HasNames(const Row& row, const Kinds& kinds) {
  size_t names = 0;
  for (size_t field = 0; field < kinds.size(); ++field) {
    const Cell& cell = row.cells[field];
    const bool is_boolean = cell.kind == ValueKind::kBoolean;
    if (IsTyped(cell.kind) && !is_boolean && !IsTyped(kinds[0])) return false;
    if (is_boolean && kinds[field] == ValueKind::kBoolean && cell.value.size > 1) return false;
    names += cell.is_blank() ? 0 : 1;
  }
  const bool lacks_only_first = row.cells[0].is_blank() && names + 1 == kinds.size();
  return 2 * names > kinds.size() || lacks_only_first;
}

absl::Status TwoHeaders(const Row& upper, const Row& lower, const Opening& opening) {
  return InvalidInput(
      "Both %s and %s could be the header. For the first, set header = TRUE; for the second, set "
      "skip_rows = %d. Options go in File(file_path = '...', ...).",
      Excerpt(upper.line), Excerpt(lower.line), LineOf(lower, opening) - 1);
}

}  // namespace

bool IsTyped(ValueKind kind) { return kind != ValueKind::kNull && kind != ValueKind::kText; }

absl::StatusOr<const Row*> FindHeader(const Opening& opening, const std::vector<const Row*>& rows,
                                      size_t fields) {
  if (IsNumbering(*rows[0], fields)) return rows[0];
  const Row* upper = nullptr;
  size_t text_rows = 0;
  for (Rows rest = rows; !rest.empty(); rest.remove_prefix(1)) {
    const Row& row = *rest[0];
    const Kinds kinds = KindsBelow(rest, fields);
    if (HasValues(row, kinds)) break;
    if (!HasNames(row, kinds)) continue;
    if (ResemblesRest(rest, fields)) break;
    const bool is_above_values = std::ranges::any_of(kinds, IsTyped);
    if (is_above_values && (upper == nullptr || row.follows_gap)) return &row;
    // One value in the last row proves little.
    if (is_above_values && text_rows <= kMostWideTitles && (text_rows == 1 || rest.size() > 2))
      return TwoHeaders(*upper, row, opening);
    if (upper == nullptr) upper = &row;
    ++text_rows;
  }
  // Without values to show it, no row is passed over for a later one.
  return upper == rows[0] ? upper : nullptr;
}

}  // namespace nes
