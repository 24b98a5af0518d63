#include "nes-sql/syntax/signals/recognize_parser.h"

#include "nes-sql/syntax/queries/window_parser.h"
#include "nes-sql/syntax/signals/pattern_parts.h"
#include "nes-sql/syntax/terms/term_parser.h"

namespace nes::sql {
namespace {

using Kind = PatternNode::Kind;
using Skip = RecognizeClause::Skip;

absl::StatusOr<PatternNode> ParseEither(TokenCursor& cursor);

absl::StatusOr<PatternNode> ParseQuantifier(TokenCursor& cursor, PatternNode part) {
  if (cursor.Accept("{")) return ParseBounds(cursor, std::move(part), ",", "}");
  PatternNode repetition{.kind = Kind::kRepetition, .least = cursor.Sees("+") ? 1U : 0U};
  if (cursor.Sees("?")) repetition.most = 1;
  cursor.Take();
  repetition.location = cursor.Since(part.location);
  repetition.parts.push_back(std::move(part));
  return repetition;
}

absl::StatusOr<PatternNode> ParseQuantified(TokenCursor& cursor) {
  if (cursor.Sees("PERMUTE") && cursor.Sees("(", 1))
    return ErrorAt(cursor.Peek().location,
                   "There is no PERMUTE. Write the orders out, as in (A B | B A).");
  NES_ASSIGN_OR_RETURN(PatternNode node, ParseVariableOrGroup(cursor, ParseEither));
  if (!cursor.Sees("*") && !cursor.Sees("+") && !cursor.Sees("?") && !cursor.Sees("{")) return node;
  NES_ASSIGN_OR_RETURN(node, ParseQuantifier(cursor, std::move(node)));
  node.is_reluctant = cursor.Accept("?");
  return node;
}

absl::StatusOr<PatternNode> ParseSequence(TokenCursor& cursor) {
  PatternNode sequence{.kind = Kind::kSequence, .location = cursor.Peek().location};
  do {
    NES_ASSIGN_OR_RETURN(sequence.parts.emplace_back(), ParseQuantified(cursor));
  } while (cursor.SeesName() || cursor.Sees("("));
  sequence.location = cursor.Since(sequence.location);
  return sequence;
}

absl::StatusOr<PatternNode> ParseEither(TokenCursor& cursor) {
  return ParseChain(cursor, Kind::kEither, "|", ParseSequence);
}

absl::StatusOr<PatternNode> ParseWhole(TokenCursor& cursor) {
  if (!cursor.Sees("(")) return cursor.Unexpected("the pattern in parentheses, such as (A B+ C)");
  return ParseVariableOrGroup(cursor, ParseEither);
}

// Without AS, the next clause's first word would pass for a name.
absl::StatusOr<SelectItem> ParseMeasure(TokenCursor& cursor) {
  SelectItem item{.location = cursor.Peek().location};
  NES_ASSIGN_OR_RETURN(item.term, ParseTerm(cursor));
  item.text = std::string(cursor.TextOf(cursor.Since(item.location)));
  if (cursor.Accept("AS")) {
    NES_ASSIGN_OR_RETURN(item.alias, cursor.ExpectName("a name"));
  } else if (cursor.SeesName() && (cursor.Sees(",", 1) || cursor.Sees("PATTERN", 1))) {
    return cursor.Unexpected("`AS` before a measure's name");
  }
  item.location = cursor.Since(item.location);
  return item;
}

absl::Status ExpectWords(TokenCursor& cursor, std::initializer_list<absl::string_view> words) {
  for (const absl::string_view word : words) NES_RETURN_IF_ERROR(cursor.Expect(word));
  return absl::OkStatus();
}

// After AFTER.
absl::Status ParseSkip(TokenCursor& cursor, RecognizeClause& clause) {
  NES_RETURN_IF_ERROR(ExpectWords(cursor, {"MATCH", "SKIP"}));
  if (cursor.Accept("PAST")) return ExpectWords(cursor, {"LAST", "ROW"});
  if (!cursor.Accept("TO"))
    return cursor.Unexpected("`PAST LAST ROW`, `TO NEXT ROW` or `TO` a variable");
  if (cursor.Accept("NEXT")) {
    clause.skip = Skip::kToNextRow;
    return cursor.Expect("ROW");
  }
  clause.skip = cursor.Accept("FIRST") ? Skip::kToFirst : Skip::kToLast;
  if (clause.skip == Skip::kToLast) cursor.Accept("LAST");
  NES_ASSIGN_OR_RETURN(clause.skip_variable, cursor.ExpectName("a variable of the pattern"));
  return absl::OkStatus();
}

absl::StatusOr<RecognizeClause::Definition> ParseDefinition(TokenCursor& cursor) {
  RecognizeClause::Definition definition;
  NES_ASSIGN_OR_RETURN(definition.variable, cursor.ExpectName("a variable of the pattern"));
  NES_RETURN_IF_ERROR(cursor.Expect("AS"));
  NES_ASSIGN_OR_RETURN(definition.condition, ParseTerm(cursor));
  return definition;
}

absl::Status ParseOutput(TokenCursor& cursor, RecognizeClause& clause) {
  if (cursor.Accept("MEASURES")) {
    NES_ASSIGN_OR_RETURN(clause.measures, ParseList(cursor, ParseMeasure));
  }
  if (cursor.Sees("ALL")) {
    return ErrorAt(cursor.Peek().location,
                   "A match gives one row. Write ONE ROW PER MATCH, with FIRST, LAST or aggregates "
                   "in MEASURES.");
  }
  if (cursor.Accept("ONE")) NES_RETURN_IF_ERROR(ExpectWords(cursor, {"ROW", "PER", "MATCH"}));
  return cursor.Accept("AFTER") ? ParseSkip(cursor, clause) : absl::OkStatus();
}

}  // namespace

absl::StatusOr<Relation> ParseRecognize(TokenCursor& cursor, Relation rows) {
  RecognizeClause clause;
  clause.location = cursor.Take().location;
  clause.rows = std::move(rows);
  NES_RETURN_IF_ERROR(cursor.Expect("("));
  NES_RETURN_IF_ERROR(ParseKeysAndTime(cursor, clause));
  NES_RETURN_IF_ERROR(ParseOutput(cursor, clause));
  NES_RETURN_IF_ERROR(cursor.Expect("PATTERN"));
  NES_RETURN_IF_ERROR(ParsePattern(cursor, ParseWhole, clause));
  if (cursor.Accept("WITHIN")) {
    NES_ASSIGN_OR_RETURN(clause.within, ParseLength(cursor));
  }
  if (cursor.Sees("SUBSET"))
    return ErrorAt(cursor.Peek().location,
                   "There is no SUBSET. Combine the variables' values, as in SUM(A.x) + SUM(B.x).");
  if (cursor.Accept("DEFINE")) {
    NES_ASSIGN_OR_RETURN(clause.definitions, ParseList(cursor, ParseDefinition));
  }
  if (cursor.Accept(")"))
    return Relation{.content = std::make_shared<const RecognizeClause>(std::move(clause))};
  return cursor.Unexpected(
      "`)`. The order is PARTITION BY, ORDER BY, MEASURES, AFTER MATCH, PATTERN, WITHIN, DEFINE");
}

}  // namespace nes::sql
