#include "nes-sql/syntax/table_parser.h"

#include "absl/strings/str_join.h"

#include "nes-plan/connector.h"
#include "nes-sql/syntax/setting_parser.h"
#include "nes-sql/syntax/terms/term_parser.h"

namespace nes::sql {
namespace {

absl::StatusOr<Insert::Row> ParseRow(TokenCursor& cursor) {
  const Location start = cursor.Peek().location;
  NES_ASSIGN_OR_RETURN(std::vector<Term> values, ParseParenthesized(cursor, ParseTerm));
  return Insert::Row{std::move(values), cursor.Since(start)};
}

}  // namespace

absl::StatusOr<CreateTable> ParseTable(TokenCursor& cursor, IfExists if_exists) {
  CreateTable create{.if_exists = if_exists};
  NES_ASSIGN_OR_RETURN(create.name, cursor.ExpectName("a name for the table"));
  std::vector<Identifier> key;
  if (cursor.Sees("(")) {
    NES_ASSIGN_OR_RETURN(create.schema, ParseSchema(cursor, &key));
  }
  create.connector.type = {{kMemoryConnector}, create.name.location};
  if (cursor.Accept("TYPE")) {
    NES_ASSIGN_OR_RETURN(create.connector.type, cursor.ExpectName("a type, such as PostgreSQL"));
  }
  if (cursor.Sees("(")) return cursor.Unexpected("`SET` before the options");
  NES_ASSIGN_OR_RETURN(create.connector.settings, AcceptSettings(cursor));
  if (key.empty()) return create;

  const auto add_name = [](std::string* text, const Identifier& column) {
    *text += column.name.spelling;
  };
  create.connector.settings.push_back({.key = {{kTableKey}, key[0].location},
                                       .value = absl::StrJoin(key, ", ", add_name),
                                       .value_location = key[0].location});
  return create;
}

absl::StatusOr<Insert> ParseInsert(TokenCursor& cursor) {
  Insert insert;
  NES_RETURN_IF_ERROR(cursor.Expect("INTO"));
  NES_ASSIGN_OR_RETURN(insert.table, cursor.ExpectName("a table"));
  if (cursor.Sees("(") && !cursor.Sees("SELECT", 1)) {
    NES_ASSIGN_OR_RETURN(insert.columns, ParseColumnNames(cursor));
  }
  if (cursor.Sees("SELECT") || cursor.Sees("SELECT", 1))
    return ErrorAt(insert.table.location, "The sink comes last: SELECT ... FROM ... INTO sink.");
  NES_RETURN_IF_ERROR(cursor.Expect("VALUES"));
  NES_ASSIGN_OR_RETURN(insert.rows, ParseList(cursor, ParseRow));
  return insert;
}

}  // namespace nes::sql
