#include "nes-connectors/csv/header.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/ascii.h"

#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-connectors/csv/field_table.h"

namespace nes {
namespace {

// For each column, the fields that name it.
using Matches = std::vector<std::vector<size_t>>;

std::vector<Name> SplitNames(absl::string_view record, const CsvSyntax& syntax) {
  Arena arena;
  std::vector<Name> names;
  QuotedFields quoted_fields(record, syntax);
  auto quoted = quoted_fields.Next();
  for (size_t begin = 0; begin <= record.size();) {
    size_t end = std::min(record.find(syntax.delimiter, begin), record.size());
    if (quoted && quoted->open < end) {
      end = std::min(record.find(syntax.delimiter, quoted->end), record.size());
      quoted = quoted_fields.Next();
    }
    const Text field = arena.Copy(record.substr(begin, end - begin));
    const Text name = syntax.has_quoting ? Unquote(field, arena) : field;
    names.push_back(
        {.spelling = std::string(absl::StripAsciiWhitespace(name.view())), .quoted = true});
    begin = end + 1;
  }
  return names;
}

Matches MatchColumns(const Schema& schema, const std::vector<Name>& names) {
  Matches matches;
  for (const Column& column : schema) {
    matches.push_back(MatchName({.spelling = column.name.spelling, .quoted = true}, names));
  }
  return matches;
}

// A text value may happen to equal a column's name, so that alone does not make a header. With a
// second name it does, even a misspelled one: as data, its columns might be in the wrong order.
bool NamesColumns(const Schema& schema, const std::vector<Name>& names, const Matches& matches) {
  const auto is_named = [](const std::vector<size_t>& fields) {
    return !fields.empty();
  };
  const auto named = std::ranges::find_if(matches, is_named);
  if (named == matches.end()) return false;
  if (schema.size() == 1 || std::ranges::count_if(matches, is_named) > 1) return true;

  const size_t column = named - matches.begin();
  const bool is_text = schema[column].type == Type::kText || schema[column].type == Type::kChar;
  if (!is_text && named->front() == column) return true;
  std::vector<std::string> other_fields = Spellings(names);
  other_fields[named->front()].clear();
  return std::ranges::any_of(schema, [&](const Column& other) {
    return &other != &schema[column] && ClosestMatch(other.name.spelling, other_fields);
  });
}

bool AgreesWithPositions(const Matches& matches) {
  for (size_t column = 0; column < matches.size(); ++column) {
    if (!matches[column].empty() && matches[column] != std::vector{column}) return false;
  }
  return true;
}

}  // namespace

absl::StatusOr<std::optional<CsvHeader>> ReadCsvHeader(absl::string_view record,
                                                       const CsvSyntax& syntax,
                                                       const Schema& schema, bool is_known_header) {
  const std::vector<Name> names = SplitNames(record, syntax);
  const Matches matches = MatchColumns(schema, names);
  if (!is_known_header && !NamesColumns(schema, names, matches)) return std::nullopt;

  CsvHeader header{.fields = names.size(), .field_of_column = std::vector<size_t>(schema.size())};
  const bool fits_by_position = names.size() == schema.size() && AgreesWithPositions(matches);
  if (is_known_header && fits_by_position) {
    std::iota(header.field_of_column.begin(), header.field_of_column.end(), 0);
    return header;
  }
  for (size_t column = 0; column < schema.size(); ++column) {
    const std::string& name = schema[column].name.spelling;
    if (matches[column].size() > 1) {
      return InvalidInput("The header names `%s` more than once. Rename the others.", name);
    }
    if (matches[column].empty()) {
      return InvalidInput(
          "The header %s has no column `%s`.%s Declare the columns by the header's names%s.",
          Excerpt(absl::StripAsciiWhitespace(record)), name,
          GuessWhyUnsplittable(record, syntax.delimiter),
          fits_by_position ? ", or set header = TRUE on the source to take them by position" : "");
    }
    header.field_of_column[column] = matches[column][0];
  }
  return header;
}

}  // namespace nes
