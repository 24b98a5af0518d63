#include "nes-sql/syntax/queries/relation_parser.h"

#include <array>
#include <memory>
#include <optional>
#include <utility>

#include "absl/strings/numbers.h"

#include "nes-common/registry.h"
#include "nes-plan/connector.h"
#include "nes-plan/operators/apply.h"
#include "nes-sql/syntax/queries/select_parser.h"
#include "nes-sql/syntax/queries/unnest_parser.h"
#include "nes-sql/syntax/queries/window_parser.h"
#include "nes-sql/syntax/setting_parser.h"
#include "nes-sql/syntax/signals/recognize_parser.h"
#include "nes-sql/syntax/signals/signal_parser.h"
#include "nes-sql/syntax/terms/literal_parser.h"
#include "nes-sql/syntax/terms/term_parser.h"

namespace nes::sql {
namespace {

constexpr size_t kMostJoins = 50;

// Whether a query begins after the parentheses that come next, and reaches to the first one's end.
// In `((SELECT ...) JOIN ...)` it does not.
bool SeesSubquery(const TokenCursor& cursor) {
  size_t depth = 0;
  for (size_t ahead = 1; cursor.Peek(ahead).kind != TokenKind::kEnd; ++ahead) {
    if (depth == 0 && (cursor.Sees("JOIN", ahead) || cursor.Sees("UNNEST", ahead) ||
                       cursor.Sees("MATCH_RECOGNIZE", ahead)))
      return false;
    if (depth == 0 &&
        (cursor.Sees("SELECT", ahead) || cursor.Sees("FROM", ahead) || cursor.Sees(")", ahead)))
      break;
    if (cursor.Sees("(", ahead)) ++depth;
    if (cursor.Sees(")", ahead)) --depth;
  }
  return true;
}

absl::StatusOr<Relation> ParseParenthesizedRelation(TokenCursor& cursor) {
  const bool is_subquery = SeesSubquery(cursor);
  cursor.Take();
  Relation relation;
  if (is_subquery) {
    NES_ASSIGN_OR_RETURN(Block block, ParseBlock(cursor));
    relation.content = std::make_shared<const Block>(std::move(block));
  } else {
    const TokenCursor::Nesting nesting(cursor);
    NES_RETURN_IF_ERROR(nesting.Check());
    NES_ASSIGN_OR_RETURN(relation, ParseRelation(cursor));
  }
  NES_RETURN_IF_ERROR(cursor.Expect(")"));
  return relation;
}

// 'path' is short for File(file_path = 'path').
absl::StatusOr<Relation> ParsePath(TokenCursor& cursor) {
  NES_ASSIGN_OR_RETURN(const Term path, ParseLiteral(cursor));
  const Setting setting{.key = {{"file_path"}, path.location},
                        .value = path.value.text,
                        .value_location = path.location};
  return Relation{.content =
                      ConnectorClause{.type = {{"File"}, path.location}, .settings = {setting}}};
}

// After ISTREAM.
absl::StatusOr<Relation> ParseInserts(TokenCursor& cursor) {
  NES_RETURN_IF_ERROR(cursor.Expect("("));
  NES_ASSIGN_OR_RETURN(const Identifier table, cursor.ExpectName("a table"));
  NES_RETURN_IF_ERROR(cursor.Expect(")"));
  return Relation{.content = InsertsClause{.table = table}};
}

// After /*+.
absl::StatusOr<Relation> ParseEventTable(TokenCursor& cursor) {
  InsertsClause inserts{.is_monitored = true};
  NES_RETURN_IF_ERROR(cursor.Expect("EVENT"));
  if (cursor.Accept("(")) {
    NES_RETURN_IF_ERROR(cursor.Expect("AFTER"));
    if (!absl::SimpleAtoi(AcceptValue(cursor).value_or(""), &inserts.after.emplace()))
      return cursor.Unexpected("the `cursor` of the last row, or 0");
    NES_RETURN_IF_ERROR(cursor.Expect(")"));
  }
  if (!cursor.Accept("*/")) return cursor.Unexpected("`*/` or `(AFTER cursor)`");
  NES_ASSIGN_OR_RETURN(inserts.table, cursor.ExpectName("a table"));
  return Relation{.content = std::move(inserts)};
}

absl::StatusOr<Relation> ParseOperator(const Identifier& name, TokenCursor& cursor) {
  const TokenCursor::Nesting nesting(cursor);
  NES_RETURN_IF_ERROR(nesting.Check());
  NES_RETURN_IF_ERROR(cursor.Expect("("));
  OperatorClause clause{.name = name};
  NES_ASSIGN_OR_RETURN(clause.rows, ParseRelationArgument(cursor));
  while (cursor.Accept(",")) {
    if (cursor.Sees("=", 1)) {
      NES_ASSIGN_OR_RETURN(clause.settings.emplace_back(), ParseSetting(cursor));
    } else {
      NES_ASSIGN_OR_RETURN(clause.arguments.emplace_back(), ParseTerm(cursor));
    }
  }
  if (!cursor.Accept(")")) return cursor.Unexpected("`,` or `)`");
  return Relation{.content = std::make_shared<const OperatorClause>(std::move(clause))};
}

absl::StatusOr<Relation> ParseNamedRelation(TokenCursor& cursor) {
  if (cursor.Sees("/*+") && cursor.Accept("/*+")) return ParseEventTable(cursor);
  if (cursor.Sees("(", 1) && cursor.Accept("ISTREAM")) return ParseInserts(cursor);
  if (cursor.Peek().kind == TokenKind::kString) return ParsePath(cursor);
  if (cursor.Sees("UNNEST") && cursor.Sees("(", 1)) {
    return ErrorAt(cursor.Peek().location,
                   "UNNEST follows a source and a comma, as in FROM s, UNNEST(array) AS x. To keep "
                   "the rows of empty arrays, unnest IF(ARRAY_LENGTH(a) > 0, a, [NULL]).");
  }
  if (SeesSignalRelation(cursor)) return ParseSignalRelation(cursor);
  if (cursor.SeesUnsupported() && cursor.Sees("(", 1)) return cursor.Unexpected("a source");
  NES_ASSIGN_OR_RETURN(const Identifier name, cursor.ExpectName("a source"));
  if (!cursor.Sees("(")) return Relation{.content = name};
  if (Registry<OperatorDeclaration>::Find(name.name.spelling) != nullptr)
    return ParseOperator(name, cursor);
  const bool has_arguments = cursor.Sees(",", 2) || cursor.Sees(")", 2);
  if (has_arguments && cursor.Peek(1).kind != TokenKind::kString &&
      !GetConnector(Direction::kSource, name.name.spelling).ok()) {
    return ErrorAt(name.location, "Unknown operator `%s`. If a plugin adds it, give --plugin.",
                   name.name.spelling);
  }
  NES_ASSIGN_OR_RETURN(std::vector<Setting> settings, ParseSettings(cursor));
  return Relation{.content = ConnectorClause{.type = name, .settings = std::move(settings)}};
}

absl::StatusOr<Relation> ParseSide(TokenCursor& cursor) {
  NES_ASSIGN_OR_RETURN(Relation relation, ParseRelationArgument(cursor));
  if (SeesUnnest(cursor)) return relation;
  if (cursor.Sees(",") || cursor.Sees("CROSS") || cursor.Sees("NATURAL")) {
    return ErrorAt(
        cursor.Peek().location,
        "Write a join as `a JOIN b ON condition WINDOW TUMBLING(a.ts, b.ts, SIZE 1 MIN)`. "
        "ON TRUE gives every pair.");
  }
  return relation;
}

// Which sides keep their unmatched rows, if a join begins here.
absl::StatusOr<std::optional<std::array<bool, 2>>> AcceptJoinKind(TokenCursor& cursor) {
  std::array<bool, 2> keeps{};
  if (cursor.Accept("JOIN")) return keeps;
  if (!cursor.Accept("INNER")) {
    const bool is_full = cursor.Sees("FULL");
    keeps = {is_full || cursor.Sees("LEFT"), is_full || cursor.Sees("RIGHT")};
    if (!keeps[0] && !keeps[1]) return std::nullopt;
    cursor.Take();
    cursor.Accept("OUTER");
    if (cursor.Sees("ASOF"))
      return ErrorAt(cursor.Peek().location, "ASOF comes first: ASOF LEFT JOIN.");
  }
  NES_RETURN_IF_ERROR(cursor.Expect("JOIN"));
  return keeps;
}

// A WINDOW that follows is that of the SELECT.
absl::Status ParseAsOfTail(TokenCursor& cursor, JoinClause& join) {
  if (join.keeps_unmatched[1]) {
    return ErrorAt(
        join.location,
        "An ASOF JOIN looks for the partners of left rows. Write ASOF JOIN or ASOF LEFT JOIN.");
  }
  if (!cursor.Accept("WITHIN")) return absl::OkStatus();
  NES_ASSIGN_OR_RETURN(join.within, ParseLength(cursor));
  return absl::OkStatus();
}

absl::Status ParseJoinTail(TokenCursor& cursor, JoinClause& join) {
  NES_ASSIGN_OR_RETURN(join.right, ParseSide(cursor));
  if (!cursor.Accept("ON"))
    return cursor.Unexpected("`ON` and a condition, such as `ON a.id = b.id`");
  NES_ASSIGN_OR_RETURN(join.condition, ParseTerm(cursor));
  if (join.is_as_of) return ParseAsOfTail(cursor, join);
  if (cursor.Sees("WITHIN"))
    return ErrorAt(cursor.Peek().location,
                   "WITHIN goes with ASOF JOIN. Any other join takes a WINDOW.");
  if (cursor.Accept("WINDOW")) {
    NES_ASSIGN_OR_RETURN(join.window, ParseWindow(cursor));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Relation> ParseBareRelation(TokenCursor& cursor) {
  return cursor.Sees("(") ? ParseParenthesizedRelation(cursor) : ParseNamedRelation(cursor);
}

absl::StatusOr<Relation> ParseRelationArgument(TokenCursor& cursor) {
  if (cursor.Sees("SELECT"))
    return ErrorAt(cursor.Peek().location,
                   "Put parentheses around a query that stands for a source.");
  NES_ASSIGN_OR_RETURN(Relation relation, ParseBareRelation(cursor));
  NES_ASSIGN_OR_RETURN(relation.alias, cursor.AcceptAlias());
  if (!cursor.Sees("MATCH_RECOGNIZE")) return relation;
  NES_ASSIGN_OR_RETURN(relation, ParseRecognize(cursor, std::move(relation)));
  NES_ASSIGN_OR_RETURN(relation.alias, cursor.AcceptAlias());
  return relation;
}

absl::StatusOr<Relation> ParseRelation(TokenCursor& cursor) {
  NES_ASSIGN_OR_RETURN(Relation relation, ParseSide(cursor));
  for (size_t joins = 0;; ++joins) {
    const Location start = cursor.Peek().location;
    if (joins > kMostJoins) return ErrorAt(start, "One FROM may have %d joins.", kMostJoins);
    if (SeesUnnest(cursor)) {
      NES_ASSIGN_OR_RETURN(relation, ParseUnnest(cursor, std::move(relation)));
      continue;
    }
    const bool is_as_of = cursor.Accept("ASOF");
    NES_ASSIGN_OR_RETURN(const auto keeps_unmatched, AcceptJoinKind(cursor));
    if (!keeps_unmatched && is_as_of) return cursor.Unexpected("`JOIN` or `LEFT JOIN`");
    if (!keeps_unmatched) return relation;
    JoinClause join{.location = cursor.Since(start),
                    .left = std::move(relation),
                    .keeps_unmatched = *keeps_unmatched,
                    .is_as_of = is_as_of};
    NES_RETURN_IF_ERROR(ParseJoinTail(cursor, join));
    relation = {.content = std::make_shared<const JoinClause>(std::move(join))};
  }
}

}  // namespace nes::sql
