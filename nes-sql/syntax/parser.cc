#include "nes-sql/syntax/parser.h"

#include <utility>

#include "nes-sql/syntax/catalog_parser.h"
#include "nes-sql/syntax/queries/relation_parser.h"
#include "nes-sql/syntax/queries/select_parser.h"
#include "nes-sql/syntax/setting_parser.h"
#include "nes-sql/syntax/table_parser.h"
#include "nes-sql/syntax/token_cursor.h"

namespace nes::sql {
namespace {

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

absl::StatusOr<Statement> ParseEngine(TokenCursor& cursor, bool or_replace) {
  CreateEngine create{};
  NES_ASSIGN_OR_RETURN(create.if_exists, ParseIfExists(cursor, or_replace));
  NES_ASSIGN_OR_RETURN(create.name, cursor.ExpectName("a name for the engine"));
  NES_ASSIGN_OR_RETURN(create.clause, ParseConnector(cursor));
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

// name('path') INPUT(columns) OUTPUT(columns) [SET(...)]
absl::StatusOr<Statement> ParseModel(TokenCursor& cursor, bool or_replace) {
  CreateModel create{};
  NES_ASSIGN_OR_RETURN(create.if_exists, ParseIfExists(cursor, or_replace));
  NES_ASSIGN_OR_RETURN(create.name, cursor.ExpectName("a name for the model"));
  if (!cursor.Accept("(") || cursor.Peek().kind != TokenKind::kString)
    return cursor.Unexpected("its file in parentheses, such as ('wear.onnx')");
  const Token& path = cursor.Take();
  create.path = {.name = {path.text}, .location = path.location};
  NES_RETURN_IF_ERROR(cursor.Expect(")"));
  NES_RETURN_IF_ERROR(cursor.Expect("INPUT"));
  NES_ASSIGN_OR_RETURN(create.input, ParseSchema(cursor));
  NES_RETURN_IF_ERROR(cursor.Expect("OUTPUT"));
  NES_ASSIGN_OR_RETURN(create.output, ParseSchema(cursor));
  NES_ASSIGN_OR_RETURN(create.settings, AcceptSettings(cursor));
  return create;
}

constexpr const char* kHowToDeclareSources =
    "Declare the columns with CREATE LOGICAL SOURCE name(...), and where the rows come from with "
    "CREATE PHYSICAL SOURCE FOR name.";

// name [SET(...)] AS query
absl::StatusOr<Statement> ParseStream(TokenCursor& cursor, bool or_replace) {
  CreateStream create{};
  NES_ASSIGN_OR_RETURN(create.if_exists, ParseIfExists(cursor, or_replace));
  NES_ASSIGN_OR_RETURN(create.name, cursor.ExpectName("a name for the stream"));
  if (cursor.Sees("(")) {
    return ErrorAt(cursor.Peek().location, "CREATE STREAM name AS SELECT names a query's rows. %s",
                   kHowToDeclareSources);
  }
  NES_ASSIGN_OR_RETURN(const std::vector<Setting> settings, AcceptSettings(cursor));
  NES_RETURN_IF_ERROR(cursor.Expect("AS"));
  if (!SeesQuery(cursor)) return cursor.Unexpected("the stream's query");
  NES_ASSIGN_OR_RETURN(create.query, ParseQuery(cursor));
  create.query.settings.insert(create.query.settings.begin(), settings.begin(), settings.end());
  if (std::holds_alternative<std::monostate>(create.query.into)) return create;
  return ErrorAt(create.name.location,
                 "A stream's query has no INTO. Write another that reads the stream.");
}

absl::StatusOr<Statement> ParseCreate(TokenCursor& cursor) {
  const bool or_replace = cursor.Accept("OR");
  if (or_replace) NES_RETURN_IF_ERROR(cursor.Expect("REPLACE"));
  if (cursor.Accept("LOGICAL")) return ParseLogicalSource(cursor, or_replace);
  if (cursor.Accept("PHYSICAL")) return ParsePhysicalSource(cursor, or_replace);
  if (cursor.Accept("SINK")) return ParseSink(cursor, or_replace);
  if (cursor.Accept("WORKER")) return ParseWorker(cursor, or_replace);
  if (cursor.Accept("TABLE")) {
    NES_ASSIGN_OR_RETURN(const IfExists if_exists, ParseIfExists(cursor, or_replace));
    return ParseTable(cursor, if_exists);
  }
  if (cursor.Accept("MODEL")) return ParseModel(cursor, or_replace);
  if (cursor.Accept("ENGINE")) return ParseEngine(cursor, or_replace);
  if (cursor.Accept("STREAM")) return ParseStream(cursor, or_replace);
  if (cursor.Sees("SOURCE")) return ErrorAt(cursor.Peek().location, "%s", kHowToDeclareSources);
  return cursor.Unexpected(
      "`LOGICAL SOURCE`, `PHYSICAL SOURCE`, `SINK`, `TABLE`, `STREAM`, `ENGINE`, `MODEL` or "
      "`WORKER`");
}

absl::StatusOr<Statement> ParseExplain(TokenCursor& cursor) {
  if (!SeesQuery(cursor)) return cursor.Unexpected("a query to explain");
  NES_ASSIGN_OR_RETURN(Query query, ParseQuery(cursor));
  return Explain{std::move(query)};
}

absl::StatusOr<Statement> ParseDescribe(TokenCursor& cursor) {
  const Location start = cursor.Peek().location;
  NES_ASSIGN_OR_RETURN(const Relation relation, ParseRelation(cursor));
  const auto* source = std::get_if<ConnectorClause>(&relation.content);
  if (source != nullptr && !relation.alias) return Describe{*source};
  return ErrorAt(cursor.Since(start),
                 "DESCRIBE takes a 'path' or an inline source. SHOW LOGICAL SOURCES and SHOW SINKS "
                 "give the columns of definitions.");
}

absl::StatusOr<Statement> ParseStatement(TokenCursor& cursor) {
  if (cursor.Accept("CREATE")) return ParseCreate(cursor);
  if (cursor.Accept("SHOW")) return ParseShow(cursor);
  if (cursor.Accept("DROP")) return ParseDrop(cursor);
  if (cursor.Accept("EXPLAIN")) return ParseExplain(cursor);
  if (cursor.Accept("DESCRIBE")) return ParseDescribe(cursor);
  if (SeesQuery(cursor)) return ParseQuery(cursor);
  if (cursor.Accept("INSERT")) return ParseInsert(cursor);
  cursor.Accept("SELECT");  // Fails, and so makes it a candidate for the suggestion.
  return cursor.Unexpected("`SELECT`, `CREATE`, `SHOW`, `DROP` or `EXPLAIN`");
}

// All locations count from the start of `script`.
absl::StatusOr<std::vector<Token>> TokenizeFrom(size_t begin, absl::string_view script) {
  const auto shift = [&](Location location) {
    return Location{begin + location.begin, begin + location.end};
  };
  absl::StatusOr<std::vector<Token>> tokens = Tokenize(script.substr(begin));
  if (const std::optional<Location> location = LocationOf(tokens.status())) {
    return MoveTo(shift(*location), tokens.status());
  }
  NES_RETURN_IF_ERROR(tokens.status());
  for (Token& token : *tokens) token.location = shift(token.location);
  return tokens;
}

}  // namespace

absl::StatusOr<std::vector<Statement>> Parse(absl::string_view script, size_t begin) {
  NES_ASSIGN_OR_RETURN(std::vector<Token> tokens, TokenizeFrom(begin, script));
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
