#include "nes-sql/syntax/signals/pattern_parser.h"

#include "nes-sql/syntax/queries/relation_parser.h"
#include "nes-sql/syntax/queries/select_parser.h"
#include "nes-sql/syntax/queries/window_parser.h"
#include "nes-sql/syntax/signals/pattern_parts.h"
#include "nes-sql/syntax/terms/term_parser.h"

namespace nes::sql {
namespace {

using Kind = PatternNode::Kind;

absl::StatusOr<PatternNode> ParseSequence(TokenCursor& cursor);

absl::StatusOr<PatternNode> ParseRepeated(TokenCursor& cursor) {
  NES_ASSIGN_OR_RETURN(PatternNode node, ParseVariableOrGroup(cursor, ParseSequence));
  if (cursor.Sees("+") || cursor.Sees("*") || cursor.Sees("{"))
    return ErrorAt(cursor.Peek().location, "Repeat a step with A[3], A[2:5] or A[1:].");
  if (!cursor.Accept("[")) return node;
  NES_ASSIGN_OR_RETURN(node, ParseBounds(cursor, std::move(node), ":", "]"));
  if (node.least > 0) return node;
  return ErrorAt(node.location,
                 "A step comes at least once, as in A[1:5]. For one that may be missing, use OR.");
}

absl::StatusOr<PatternNode> ParseNegated(TokenCursor& cursor) {
  PatternNode absence{.kind = Kind::kAbsence, .location = cursor.Peek().location};
  if (!cursor.Accept("NOT")) return ParseRepeated(cursor);
  NES_ASSIGN_OR_RETURN(absence.parts.emplace_back(), ParseRepeated(cursor));
  absence.location = cursor.Since(absence.location);
  return absence;
}

absl::StatusOr<PatternNode> ParseAll(TokenCursor& cursor) {
  return ParseChain(cursor, Kind::kAll, "AND", ParseNegated);
}

absl::StatusOr<PatternNode> ParseEither(TokenCursor& cursor) {
  return ParseChain(cursor, Kind::kEither, "OR", ParseAll);
}

absl::StatusOr<PatternNode> ParseSequence(TokenCursor& cursor) {
  return ParseChain(cursor, Kind::kSequence, "SEQ", ParseEither);
}

absl::StatusOr<PatternClause::Step> ParseStep(TokenCursor& cursor) {
  const Location start = cursor.Peek().location;
  PatternClause::Step step;
  NES_ASSIGN_OR_RETURN(step.rows, ParseBareRelation(cursor));
  const auto* name = std::get_if<Identifier>(&step.rows.content);
  step.text =
      name != nullptr ? name->name.Folded() : std::string(cursor.TextOf(cursor.Since(start)));
  NES_ASSIGN_OR_RETURN(const std::optional<Identifier> alias, cursor.AcceptAlias());
  if (!alias && name == nullptr) return cursor.Unexpected("`AS` and a variable of the pattern");
  step.variable = alias ? *alias : *name;
  return step;
}

// WHERE and WITHIN, in either order.
absl::Status ParseConditions(TokenCursor& cursor, PatternClause& clause) {
  while (true) {
    if (!clause.where && cursor.Accept("WHERE")) {
      NES_ASSIGN_OR_RETURN(clause.where, ParseTerm(cursor));
    } else if (!clause.within && cursor.Accept("WITHIN")) {
      const bool has_brackets = cursor.Accept("[");
      NES_ASSIGN_OR_RETURN(clause.within, ParseLength(cursor));
      if (has_brackets) NES_RETURN_IF_ERROR(cursor.Expect("]"));
    } else {
      return absl::OkStatus();
    }
  }
}

}  // namespace

absl::StatusOr<Select> ParsePatternQuery(TokenCursor& cursor) {
  PatternClause clause;
  const Location location = clause.location = cursor.Take().location;
  NES_ASSIGN_OR_RETURN(clause.name, cursor.ExpectName("a name for the pattern"));
  NES_RETURN_IF_ERROR(cursor.Expect(":="));
  NES_RETURN_IF_ERROR(ParsePattern(cursor, ParseSequence, clause));
  if (!cursor.Accept("FROM")) return cursor.Unexpected("`SEQ`, `AND`, `OR` or `FROM`");
  NES_ASSIGN_OR_RETURN(clause.steps, ParseList(cursor, ParseStep));
  NES_RETURN_IF_ERROR(ParseKeysAndTime(cursor, clause));
  NES_RETURN_IF_ERROR(ParseConditions(cursor, clause));
  const SelectItem all{.location = location};
  clause.measures = {all};
  if (cursor.Accept("SELECT")) {
    NES_ASSIGN_OR_RETURN(clause.measures, ParseList(cursor, ParseSelectItem));
  }
  return Select{.location = location,
                .items = {all},
                .from = {.content = std::make_shared<const PatternClause>(std::move(clause))}};
}

}  // namespace nes::sql
