#include "nes-sql/syntax/parser.h"

#include <set>
#include <utility>

#include "nes-sql/syntax/literal_parser.h"
#include "nes-sql/syntax/select_parser.h"
#include "nes-sql/syntax/term_parser.h"
#include "nes-sql/syntax/token_cursor.h"

namespace nes::sql {
namespace {

constexpr size_t kMostColumns = 2000;

struct ColumnDefinition {
  Column column;
  Location location;
};

absl::StatusOr<ColumnDefinition> ParseColumn(TokenCursor& cursor) {
  NES_ASSIGN_OR_RETURN(Identifier name, cursor.ExpectName("a column name"));
  // Older scripts qualify a sink's columns. Only the last part counts.
  if (cursor.Accept(".")) {
    NES_ASSIGN_OR_RETURN(name, cursor.ExpectAnyName("a column name"));
  }
  NES_ASSIGN_OR_RETURN(const Type type, ParseType(cursor));
  const bool nullable = !cursor.Accept("NOT");
  if (!cursor.Accept("NULL") && !nullable) return cursor.Unexpected("`NULL`");
  return ColumnDefinition{.column = {.name = name.name, .type = type, .nullable = nullable},
                          .location = name.location};
}

absl::StatusOr<Schema> ParseSchema(TokenCursor& cursor) {
  const Location start = cursor.Peek().location;
  NES_ASSIGN_OR_RETURN(const auto definitions, ParseParenthesized(cursor, ParseColumn));
  if (definitions.empty() || definitions.size() > kMostColumns) {
    return ErrorAt(start, "Declare between 1 and %d columns.", kMostColumns);
  }
  Schema schema;
  std::set<std::string> seen;
  for (const auto& [column, location] : definitions) {
    if (!seen.insert(column.name.Folded()).second) {
      return ErrorAt(location, "There is already a column `%s`. Rename one of them.",
                     column.name.spelling);
    }
    schema.push_back(column);
  }
  return schema;
}

absl::Status ParseKey(TokenCursor& cursor, Setting& setting) {
  NES_ASSIGN_OR_RETURN(setting.key, cursor.ExpectAnyName("an option, as in `name = 'value'`"));
  if (cursor.Accept(".")) {
    setting.group = setting.key;
    NES_ASSIGN_OR_RETURN(setting.key, cursor.ExpectAnyName("an option"));
  }
  return absl::OkStatus();
}

absl::Status ParseValue(TokenCursor& cursor, Setting& setting) {
  const Location start = cursor.Peek().location;
  if (!cursor.Accept("NULL")) {
    setting.value = AcceptValue(cursor);
    if (!setting.value) return cursor.Unexpected("a number, or text in single quotes");
  }
  setting.value_location = cursor.Since(start);
  return absl::OkStatus();
}

absl::StatusOr<Setting> ParseSetting(TokenCursor& cursor) {
  Setting setting;
  if (SeesLiteral(cursor)) {
    NES_RETURN_IF_ERROR(ParseValue(cursor, setting));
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

absl::StatusOr<std::vector<Setting>> AcceptSettings(TokenCursor& cursor) {
  if (!cursor.Accept("SET")) return std::vector<Setting>();
  return ParseParenthesized(cursor, ParseSetting);
}

// TYPE name [SET(...)]
absl::StatusOr<ConnectorClause> ParseConnector(TokenCursor& cursor) {
  ConnectorClause connector;
  NES_RETURN_IF_ERROR(cursor.Expect("TYPE"));
  NES_ASSIGN_OR_RETURN(connector.type, cursor.ExpectName("a type, such as File"));
  if (cursor.Sees("(")) return cursor.Unexpected("`SET` before the options");
  NES_ASSIGN_OR_RETURN(connector.settings, AcceptSettings(cursor));
  return connector;
}

absl::StatusOr<IfExists> ParseIfExists(TokenCursor& cursor, bool or_replace) {
  if (or_replace) return IfExists::kReplace;
  if (!cursor.Sees("NOT", 1) || !cursor.Accept("IF")) return IfExists::kFailIfDifferent;
  cursor.Take();
  NES_RETURN_IF_ERROR(cursor.Expect("EXISTS"));
  return IfExists::kKeep;
}

absl::StatusOr<Statement> ParseLogicalSource(TokenCursor& cursor, bool or_replace) {
  CreateLogicalSource create{};
  NES_RETURN_IF_ERROR(cursor.Expect("SOURCE"));
  NES_ASSIGN_OR_RETURN(create.if_exists, ParseIfExists(cursor, or_replace));
  NES_ASSIGN_OR_RETURN(create.name, cursor.ExpectName("a name for the source"));
  NES_ASSIGN_OR_RETURN(create.schema, ParseSchema(cursor));
  return create;
}

absl::StatusOr<Statement> ParsePhysicalSource(TokenCursor& cursor, bool or_replace) {
  if (or_replace) {
    return ErrorAt(cursor.Peek().location,
                   "A physical source has no name to replace it by. CREATE OR REPLACE LOGICAL "
                   "SOURCE removes all of a source's physical ones.");
  }
  CreatePhysicalSource create;
  NES_RETURN_IF_ERROR(cursor.Expect("SOURCE"));
  NES_RETURN_IF_ERROR(cursor.Expect("FOR"));
  NES_ASSIGN_OR_RETURN(create.logical_source, cursor.ExpectName("a logical source"));
  NES_ASSIGN_OR_RETURN(create.connector, ParseConnector(cursor));
  return create;
}

absl::StatusOr<Statement> ParseSink(TokenCursor& cursor, bool or_replace) {
  CreateSink create{};
  NES_ASSIGN_OR_RETURN(create.if_exists, ParseIfExists(cursor, or_replace));
  NES_ASSIGN_OR_RETURN(create.name, cursor.ExpectName("a name for the sink"));
  if (cursor.Sees("(")) {
    NES_ASSIGN_OR_RETURN(create.schema, ParseSchema(cursor));
  }
  NES_ASSIGN_OR_RETURN(create.connector, ParseConnector(cursor));
  return create;
}

absl::StatusOr<Statement> ParseWorker(TokenCursor& cursor, bool or_replace) {
  CreateWorker create{};
  NES_ASSIGN_OR_RETURN(create.if_exists, ParseIfExists(cursor, or_replace));
  if (cursor.Peek().kind == TokenKind::kString) {
    const Token& token = cursor.Take();
    create.name = {.name = {token.text}, .location = token.location};
  } else {
    NES_ASSIGN_OR_RETURN(create.name, cursor.ExpectName("a name for the worker"));
  }
  NES_ASSIGN_OR_RETURN(create.settings, AcceptSettings(cursor));
  return create;
}

absl::StatusOr<Statement> ParseCreate(TokenCursor& cursor) {
  const bool or_replace = cursor.Accept("OR");
  if (or_replace) NES_RETURN_IF_ERROR(cursor.Expect("REPLACE"));
  if (cursor.Accept("LOGICAL")) return ParseLogicalSource(cursor, or_replace);
  if (cursor.Accept("PHYSICAL")) return ParsePhysicalSource(cursor, or_replace);
  if (cursor.Accept("SINK")) return ParseSink(cursor, or_replace);
  if (cursor.Accept("WORKER")) return ParseWorker(cursor, or_replace);
  return cursor.Unexpected("`LOGICAL SOURCE`, `PHYSICAL SOURCE`, `SINK` or `WORKER`");
}

absl::StatusOr<Statement> ParseQuery(TokenCursor& cursor) {
  Query query;
  NES_ASSIGN_OR_RETURN(query.selects, ParseSelects(cursor));
  if (cursor.Accept("INTO")) {
    NES_ASSIGN_OR_RETURN(const Identifier name,
                         cursor.ExpectName("a sink, such as File(file_path = 'out.csv')"));
    query.into = name;
    if (cursor.Sees("(")) {
      NES_ASSIGN_OR_RETURN(auto settings, ParseParenthesized(cursor, ParseSetting));
      query.into = ConnectorClause{.type = name, .settings = std::move(settings)};
    }
  }
  NES_ASSIGN_OR_RETURN(query.settings, AcceptSettings(cursor));
  return query;
}

absl::StatusOr<Statement> ParseStatement(TokenCursor& cursor) {
  if (cursor.Accept("CREATE")) return ParseCreate(cursor);
  if (cursor.Sees("SELECT") || cursor.Sees("(")) return ParseQuery(cursor);
  if (cursor.Sees("EXPLAIN")) {
    return ErrorAt(cursor.Peek().location, "Leave out EXPLAIN, and run `nebuli explain FILE`.");
  }
  cursor.Accept("SELECT");  // Fails, and so makes it a candidate for the suggestion.
  return cursor.Unexpected("`SELECT` or `CREATE`");
}

}  // namespace

absl::StatusOr<std::vector<Statement>> Parse(absl::string_view script) {
  NES_ASSIGN_OR_RETURN(std::vector<Token> tokens, Tokenize(script));
  TokenCursor cursor(script, std::move(tokens));
  std::vector<Statement> statements;
  while (cursor.Peek().kind != TokenKind::kEnd) {
    if (cursor.Accept(";")) continue;
    NES_ASSIGN_OR_RETURN(statements.emplace_back(), ParseStatement(cursor));
    if (cursor.Peek().kind != TokenKind::kEnd && !cursor.Accept(";")) {
      return cursor.Unexpected("`;` to end the statement");
    }
  }
  return statements;
}

}  // namespace nes::sql
