#include "nes-connectors/csv/detection/header.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-connectors/csv/field_table.h"

namespace nes {
namespace {

bool IsNamed(const std::vector<size_t>& fields) { return !fields.empty(); }

// ID:UINT32:NOT_NULLABLE
absl::string_view WithoutUpstreamType(absl::string_view name) {
  const bool is_typed =
      absl::ConsumeSuffix(&name, ":NOT_NULLABLE") || absl::ConsumeSuffix(&name, ":IS_NULLABLE");
  return is_typed ? name.substr(0, name.rfind(':')) : name;
}

// Temperature (°C)
absl::string_view WithoutUnit(absl::string_view name) {
  const bool has_unit = absl::EndsWith(name, ")") || absl::EndsWith(name, "]");
  return has_unit ? name.substr(0, name.find_last_of("([")) : name;
}

// A name that is empty or repeated takes the one that inference gives it, if a column has that.
void NumberNames(const Schema& schema, std::vector<Name>& names) {
  absl::flat_hash_set<std::string> declared;
  for (const Column& column : schema) declared.insert(absl::AsciiStrToLower(column.name.spelling));
  if (std::ranges::none_of(names, [&](const Name& name) {
        return declared.contains(absl::AsciiStrToLower(name.spelling));
      }))
    return;
  UniqueNames unique;
  for (size_t field = 0; field < names.size(); ++field) {
    const Name numbered = unique.Claim(
        names[field].spelling.empty() ? Name{DefaultNameOf(field), true} : names[field]);
    if (declared.contains(absl::AsciiStrToLower(numbered.spelling))) names[field] = numbered;
  }
}

}  // namespace

std::string DefaultNameOf(size_t field) { return absl::StrCat("column", field + 1); }

std::vector<Name> NamesIn(const Row& row) {
  std::vector<Name> names;
  names.reserve(row.cells.size());
  for (const Cell& cell : row.cells) {
    absl::string_view name = WithoutUpstreamType(absl::StripAsciiWhitespace(cell.value.view()));
    if (names.empty() && row.starts_like_comment && name.size() > 1) {
      name = absl::StripLeadingAsciiWhitespace(absl::StripPrefix(name, "#"));
    }
    names.push_back({.spelling = std::string(name), .quoted = true});
  }
  return names;
}

HeaderMatch::HeaderMatch(const Row& row, const Schema& schema)
    : row_(row), schema_(schema), names_(NamesIn(row)), matches_(schema.size()) {
  NumberNames(schema, names_);
  using Key = std::string (*)(absl::string_view name);
  // From the strictest to the loosest. Each is for the columns and fields that are still unmatched.
  constexpr std::array<Key, 4> kKeys = {
      [](absl::string_view name) { return std::string(name); },
      [](absl::string_view name) { return absl::AsciiStrToLower(name); },
      EssenceOf,
      [](absl::string_view name) { return EssenceOf(WithoutUnit(name)); },
  };
  std::vector<bool> is_taken(names_.size());
  for (const Key key : kKeys) {
    absl::flat_hash_map<std::string, std::vector<size_t>> fields;
    for (size_t field = 0; field < names_.size(); ++field) {
      if (!is_taken[field]) fields[key(names_[field].spelling)].push_back(field);
    }
    fields.erase("");
    for (size_t column = 0; column < schema.size(); ++column) {
      if (IsNamed(matches_[column])) continue;
      if (auto found = fields.extract(key(schema[column].name.spelling)))
        matches_[column] = std::move(found.mapped());
      for (const size_t field : matches_[column]) is_taken[field] = true;
    }
  }
}

bool HeaderMatch::is_complete() const { return std::ranges::all_of(matches_, IsNamed); }

// A text value may happen to equal a column's name, so that alone does not make a header. With a
// second name it does, even a misspelled one: as data, its columns might be in the wrong order.
bool HeaderMatch::is_likely() const {
  const auto named = std::ranges::find_if(matches_, IsNamed);
  if (named == matches_.end()) return false;
  if (schema_.size() == 1 || std::ranges::count_if(matches_, IsNamed) > 1) return true;

  const size_t column = named - matches_.begin();
  const bool is_text = schema_[column].type == Type::kText || schema_[column].type == Type::kChar;
  if (!is_text && named->front() == column) return true;
  std::vector<std::string> other_fields = Spellings(names_);
  other_fields[named->front()].clear();
  return std::ranges::any_of(schema_, [&](const Column& other) {
    return &other != &schema_[column] && ClosestMatch(other.name.spelling, other_fields);
  });
}

bool HeaderMatch::AgreesWithPositions() const {
  for (size_t column = 0; column < matches_.size(); ++column) {
    if (IsNamed(matches_[column]) && matches_[column] != std::vector{column}) return false;
  }
  return names_.size() == schema_.size();
}

absl::StatusOr<std::vector<size_t>> HeaderMatch::Arrange(bool is_known, char delimiter) const {
  std::vector<size_t> field_of_column(schema_.size());
  std::iota(field_of_column.begin(), field_of_column.end(), 0);
  if (is_known && AgreesWithPositions()) return field_of_column;
  for (size_t column = 0; column < schema_.size(); ++column) {
    const std::string& name = schema_[column].name.spelling;
    if (matches_[column].size() > 1) {
      return InvalidInput("The header names `%s` more than once. Rename the others.", name);
    }
    if (matches_[column].empty()) {
      return InvalidInput(
          "The header %s has no column `%s`.%s Declare the columns by the header's names%s.",
          Excerpt(absl::StripAsciiWhitespace(row_.line)), name,
          GuessWhyUnsplittable(row_.line, delimiter),
          AgreesWithPositions() ? ", or set header = TRUE on the source to take them by position"
                                : "");
    }
    field_of_column[column] = matches_[column][0];
  }
  return field_of_column;
}

}  // namespace nes
