#include "nes-sql/syntax/setting_parser.h"

#include <set>

#include "nes-common/name.h"
#include "nes-sql/syntax/terms/literal_parser.h"
#include "nes-sql/syntax/terms/term_parser.h"

namespace nes::sql {
namespace {

constexpr size_t kMostColumns = 2000;

struct ColumnDefinition {
  Column column;
  std::string qualifier;  // Folded.
  Location location;
};

absl::StatusOr<ColumnDefinition> ParseColumn(TokenCursor& cursor) {
  NES_ASSIGN_OR_RETURN(Identifier name, cursor.ExpectName("a column name"));
  // Older scripts qualify a sink's columns. Only the last part counts.
  std::string qualifier;
  if (cursor.Accept(".")) {
    qualifier = name.name.Folded();
    NES_ASSIGN_OR_RETURN(name, cursor.ExpectAnyName("a column name"));
  }
  NES_ASSIGN_OR_RETURN(const Type type, ParseType(cursor));
  const bool nullable = !cursor.Accept("NOT");
  if (!cursor.Accept("NULL") && !nullable) return cursor.Unexpected("`NULL`");
  return ColumnDefinition{.column = {.name = name.name, .type = type, .nullable = nullable},
                          .qualifier = qualifier,
                          .location = name.location};
}

absl::Status ParseKey(TokenCursor& cursor, Setting& setting) {
  NES_ASSIGN_OR_RETURN(setting.key, cursor.ExpectAnyName("an option, as in `name = 'value'`"));
  if (cursor.Accept(".")) {
    setting.group = setting.key;
    NES_ASSIGN_OR_RETURN(setting.key, cursor.ExpectAnyName("an option"));
  }
  return absl::OkStatus();
}

bool SeesSchema(const TokenCursor& cursor) { return cursor.Sees("SCHEMA") && cursor.Sees("(", 1); }

absl::Status ParseValue(TokenCursor& cursor, Setting& setting) {
  const Location start = cursor.Peek().location;
  if (SeesSchema(cursor)) {
    cursor.Take();
    NES_ASSIGN_OR_RETURN(setting.schema, ParseSchema(cursor));
  } else if (!cursor.Accept("NULL")) {
    setting.value = AcceptValue(cursor);
    if (!setting.value) return cursor.Unexpected("a number, or text in single quotes");
  }
  setting.value_location = cursor.Since(start);
  return absl::OkStatus();
}

absl::StatusOr<Identifier> ParseColumnName(TokenCursor& cursor) {
  return cursor.ExpectName("a column name");
}

bool AcceptPrimaryKey(TokenCursor& cursor) {
  return cursor.Sees("KEY", 1) && cursor.Accept("PRIMARY") && cursor.Accept("KEY");
}

absl::StatusOr<std::vector<ColumnDefinition>> ParseColumnsAndKey(TokenCursor& cursor,
                                                                 std::vector<Identifier>& key) {
  std::vector<ColumnDefinition> columns;
  NES_RETURN_IF_ERROR(cursor.Expect("("));
  do {
    if (key.empty() && AcceptPrimaryKey(cursor)) {
      NES_ASSIGN_OR_RETURN(key, ParseColumnNames(cursor));
      continue;
    }
    NES_ASSIGN_OR_RETURN(columns.emplace_back(), ParseColumn(cursor));
    if (key.empty() && AcceptPrimaryKey(cursor))
      key = {{columns.back().column.name, columns.back().location}};
  } while (cursor.Accept(","));
  if (!cursor.Accept(")")) return cursor.Unexpected("`,` or `)`");

  for (ColumnDefinition& defined : columns) {
    for (const Identifier& part : key) {
      if (!MatchName(part.name, {defined.column.name}).empty()) defined.column.nullable = false;
    }
  }
  return columns;
}

}  // namespace

absl::StatusOr<Setting> ParseSetting(TokenCursor& cursor) {
  Setting setting;
  if (SeesLiteral(cursor) || SeesSchema(cursor)) {
    NES_RETURN_IF_ERROR(ParseValue(cursor, setting));
    if (setting.schema && !cursor.Sees("AS")) {
      setting.key = {.name = {"schema"}, .location = setting.value_location};
      return setting;
    }
    if (!cursor.Accept("AS")) {
      return ErrorAt(setting.value_location,
                     "Say which option this value is for, as in `file_path = 'out.csv'`.");
    }
    NES_RETURN_IF_ERROR(ParseKey(cursor, setting));
  } else {
    NES_RETURN_IF_ERROR(ParseKey(cursor, setting));
    NES_RETURN_IF_ERROR(cursor.Expect("="));
    NES_RETURN_IF_ERROR(ParseValue(cursor, setting));
  }
  return setting;
}

absl::StatusOr<Schema> ParseSchema(TokenCursor& cursor, std::vector<Identifier>* key) {
  const Location start = cursor.Peek().location;
  NES_ASSIGN_OR_RETURN(const auto definitions, key == nullptr
                                                   ? ParseParenthesized(cursor, ParseColumn)
                                                   : ParseColumnsAndKey(cursor, *key));
  if (definitions.empty() || definitions.size() > kMostColumns) {
    return ErrorAt(start, "Declare between 1 and %d columns.", kMostColumns);
  }
  Schema schema;
  std::set<std::pair<std::string, std::string>> seen;
  UniqueNames names;
  for (const auto& [column, qualifier, location] : definitions) {
    if (!seen.emplace(qualifier, column.name.Folded()).second) {
      return ErrorAt(location, "There is already a column `%s`. Rename one of them.",
                     column.name.spelling);
    }
    // `a.ts` and `b.ts` get the names that * gives them after a join.
    schema.push_back(
        {.name = names.Claim(column.name), .type = column.type, .nullable = column.nullable});
  }
  return schema;
}

absl::StatusOr<std::vector<Identifier>> ParseColumnNames(TokenCursor& cursor) {
  return ParseParenthesized(cursor, ParseColumnName);
}

absl::StatusOr<std::vector<Setting>> ParseSettings(TokenCursor& cursor) {
  return ParseParenthesized(cursor, ParseSetting);
}

absl::StatusOr<std::vector<Setting>> AcceptSettings(TokenCursor& cursor) {
  if (!cursor.Accept("SET")) return std::vector<Setting>();
  return ParseSettings(cursor);
}

}  // namespace nes::sql
