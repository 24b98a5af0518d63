#include "nes-sql/syntax/queries/unnest_parser.h"

#include <memory>
#include <utility>

#include "nes-sql/syntax/setting_parser.h"
#include "nes-sql/syntax/terms/term_parser.h"

namespace nes::sql {
namespace {

// [[AS] alias[(element [, ordinal])]]
absl::Status ParseNames(TokenCursor& cursor, UnnestClause& clause) {
  NES_ASSIGN_OR_RETURN(clause.alias, cursor.AcceptAlias());
  if (!clause.alias || !cursor.Sees("(")) return absl::OkStatus();
  NES_ASSIGN_OR_RETURN(clause.columns, ParseColumnNames(cursor));
  if (clause.columns.size() <= (clause.has_ordinality ? 2U : 1U)) return absl::OkStatus();
  return ErrorAt(clause.columns.back().location,
                 "UNNEST gives one column, and a second after WITH ORDINALITY, as in UNNEST(array) "
                 "WITH ORDINALITY AS t(x, n).");
}

}  // namespace

bool SeesUnnest(const TokenCursor& cursor) {
  const bool is_cross_join = cursor.Sees("CROSS") && cursor.Sees("JOIN", 1);
  const size_t ahead = is_cross_join ? 2 : 1;
  return (is_cross_join || cursor.Sees(",")) && cursor.Sees("UNNEST", ahead) &&
         cursor.Sees("(", ahead + 1);
}

absl::StatusOr<Relation> ParseUnnest(TokenCursor& cursor, Relation rows) {
  while (!cursor.Sees("UNNEST")) cursor.Take();
  UnnestClause clause{.location = cursor.Take().location, .rows = std::move(rows)};
  cursor.Take();
  NES_ASSIGN_OR_RETURN(clause.array, ParseTerm(cursor));
  NES_RETURN_IF_ERROR(cursor.Expect(")"));
  clause.has_ordinality = cursor.Accept("WITH");
  if (clause.has_ordinality) NES_RETURN_IF_ERROR(cursor.Expect("ORDINALITY"));
  NES_RETURN_IF_ERROR(ParseNames(cursor, clause));
  return Relation{.content = std::make_shared<const UnnestClause>(std::move(clause))};
}

}  // namespace nes::sql
