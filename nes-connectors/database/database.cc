#include "nes-connectors/database/database.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "nes-common/status.h"
#include "nes-common/suggestion.h"

namespace nes {

std::string Database::QuoteTable(absl::string_view name) const {
  const size_t dot = name.find('.');
  if (dot == absl::string_view::npos) return Quote(name);
  return absl::StrCat(Quote(name.substr(0, dot)), ".", Quote(name.substr(dot + 1)));
}

std::string Database::ListColumns(absl::Span<const DatabaseColumn> columns) const {
  return absl::StrJoin(columns, ", ", [&](std::string* text, const DatabaseColumn& column) {
    *text += Quote(column.name);
  });
}

absl::StatusOr<std::vector<DatabaseColumn>> MatchColumns(absl::Span<const Name> names,
                                                         absl::Span<const DatabaseColumn> table) {
  std::vector<Name> known;
  for (const DatabaseColumn& column : table) known.push_back({column.name, /*quoted=*/true});
  std::vector<DatabaseColumn> matched;
  for (const Name& name : names) {
    const std::vector<size_t> found = MatchName({name.spelling, /*quoted=*/true}, known);
    if (found.empty()) {
      return InvalidInput("The database's table has no column `%s`.%s", name.spelling,
                          Suggest(name.spelling, Spellings(known)));
    }
    matched.push_back(table[found.front()]);
  }
  return matched;
}

Schema ToSchema(absl::Span<const DatabaseColumn> columns) {
  Schema schema;
  for (const DatabaseColumn& column : columns) {
    const bool has_capitals = absl::AsciiStrToLower(column.name) != column.name;
    schema.push_back({.name = {column.name, has_capitals}, .type = column.type, .nullable = true});
  }
  return schema;
}

}  // namespace nes
