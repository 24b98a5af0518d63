#include "nes-sql/syntax/signals/signal_parser.h"

#include <cmath>

#include "absl/strings/numbers.h"

#include "nes-plan/operators/signals/dbscan.h"
#include "nes-sql/syntax/queries/relation_parser.h"
#include "nes-sql/syntax/queries/window_parser.h"
#include "nes-sql/syntax/terms/term_parser.h"
#include "nes-sql/tree/signals.h"

namespace nes::sql {
namespace {

// `, term`
absl::StatusOr<Term> ParseNextTerm(TokenCursor& cursor, absl::string_view what) {
  const bool has_comma = cursor.Accept(",");
  const TokenKind after = cursor.Peek(1).kind;
  const bool is_option =
      (cursor.Sees("EVERY") || cursor.Sees("DISTANCE")) && after != TokenKind::kSymbol;
  if (!has_comma || is_option) return cursor.Unexpected(what);
  return ParseTerm(cursor);
}

// After BY.
absl::StatusOr<std::vector<Term>> ParseKeys(TokenCursor& cursor) {
  if (cursor.Sees("(")) return ParseParenthesized(cursor, ParseTerm);
  NES_ASSIGN_OR_RETURN(Term key, ParseTerm(cursor));
  return std::vector{std::move(key)};
}

absl::StatusOr<plan::Resample::Fill> ParseFill(TokenCursor& cursor) {
  if (cursor.Accept("LINEAR")) return plan::Resample::Fill::kLinear;
  if (cursor.Accept("PREVIOUS")) return plan::Resample::Fill::kPrevious;
  if (cursor.Accept("NEAREST")) return plan::Resample::Fill::kNearest;
  return cursor.Unexpected("`LINEAR`, `PREVIOUS` or `NEAREST`");
}

absl::Status ParseOption(TokenCursor& cursor, ResampleClause& clause) {
  if (!clause.step && cursor.Accept("EVERY")) {
    NES_ASSIGN_OR_RETURN(clause.step, ParseLength(cursor));
  } else if (clause.keys.empty() && cursor.Accept("BY")) {
    NES_ASSIGN_OR_RETURN(clause.keys, ParseKeys(cursor));
  } else if (!clause.fill && cursor.Accept("FILL")) {
    NES_ASSIGN_OR_RETURN(clause.fill, ParseFill(cursor));
  } else if (!clause.longest_gap && cursor.Accept("MAX")) {
    NES_RETURN_IF_ERROR(cursor.Expect("GAP"));
    NES_ASSIGN_OR_RETURN(clause.longest_gap, ParseLength(cursor));
  } else {
    return cursor.Unexpected("`EVERY`, `BY (keys)`, `FILL` or `MAX GAP`, each once");
  }
  return absl::OkStatus();
}

absl::StatusOr<Relation> ParseResample(Location location, TokenCursor& cursor) {
  ResampleClause clause{.location = location};
  NES_ASSIGN_OR_RETURN(clause.rows, ParseRelationArgument(cursor));
  NES_ASSIGN_OR_RETURN(clause.time, ParseNextTerm(cursor, "the column of the time"));
  while (cursor.Accept(",")) NES_RETURN_IF_ERROR(ParseOption(cursor, clause));
  if (!clause.step) return cursor.Unexpected("`, EVERY` and a length, such as 1 SEC");
  return Relation{.content = std::make_shared<const ResampleClause>(std::move(clause))};
}

absl::StatusOr<double> ParseMetres(TokenCursor& cursor) {
  double metres = 0;
  if (!absl::SimpleAtod(cursor.Peek().text, &metres) || !std::isfinite(metres) ||
      metres < plan::Dbscan::kLeastMetres)
    return cursor.Unexpected("a number of metres, at least 0.001");
  cursor.Take();
  return metres;
}

absl::Status ParseOption(TokenCursor& cursor, DbscanClause& clause) {
  if (!clause.metres && cursor.Accept("DISTANCE")) {
    NES_ASSIGN_OR_RETURN(clause.metres, ParseMetres(cursor));
    if (cursor.Peek().kind == TokenKind::kWord) return cursor.Unexpected("`,` after the metres");
  } else if (!clause.least_points && cursor.Accept("MIN")) {
    NES_RETURN_IF_ERROR(cursor.Expect("POINTS"));
    if (!absl::SimpleAtoi(cursor.Peek().text, &clause.least_points.emplace()) ||
        clause.least_points == 0U)
      return cursor.Unexpected("a number of points, at least 1");
    cursor.Take();
  } else if (clause.keys.empty() && cursor.Accept("BY")) {
    NES_ASSIGN_OR_RETURN(clause.keys, ParseKeys(cursor));
  } else if (!clause.window && cursor.Accept("WINDOW")) {
    NES_ASSIGN_OR_RETURN(clause.window, ParseWindow(cursor));
  } else {
    return cursor.Unexpected("`DISTANCE`, `MIN POINTS`, `BY (keys)` or `WINDOW`, each once");
  }
  return absl::OkStatus();
}

absl::StatusOr<Relation> ParseDbscan(Location location, TokenCursor& cursor) {
  DbscanClause clause{.location = location};
  NES_ASSIGN_OR_RETURN(clause.rows, ParseRelationArgument(cursor));
  NES_ASSIGN_OR_RETURN(clause.latitude, ParseNextTerm(cursor, "the latitude"));
  NES_ASSIGN_OR_RETURN(clause.longitude, ParseNextTerm(cursor, "the longitude"));
  while (cursor.Accept(",")) NES_RETURN_IF_ERROR(ParseOption(cursor, clause));
  if (!clause.metres) return cursor.Unexpected("`, DISTANCE` and a number of metres");
  if (!clause.least_points) return cursor.Unexpected("`, MIN POINTS` and a number");
  if (!clause.window) return cursor.Unexpected("`, WINDOW TUMBLING(ts, SIZE 10 SEC)` or the like");
  return Relation{.content = std::make_shared<const DbscanClause>(std::move(clause))};
}

absl::StatusOr<Relation> ParseInference(TokenCursor& cursor) {
  InferenceClause clause;
  NES_ASSIGN_OR_RETURN(clause.model, cursor.ExpectName("the name of a model from CREATE MODEL"));
  if (!cursor.Accept(",")) return cursor.Unexpected("`,` and a source or a (query)");
  NES_ASSIGN_OR_RETURN(clause.rows, ParseRelationArgument(cursor));
  return Relation{.content = std::make_shared<const InferenceClause>(std::move(clause))};
}

absl::StatusOr<Relation> ParseArguments(TokenCursor& cursor) {
  const bool is_resample = cursor.Sees("RESAMPLE");
  const bool is_dbscan = cursor.Sees("DBSCAN");
  const Location location = cursor.Take().location;
  cursor.Take();
  if (is_resample) return ParseResample(location, cursor);
  return is_dbscan ? ParseDbscan(location, cursor) : ParseInference(cursor);
}

}  // namespace

bool SeesSignalRelation(const TokenCursor& cursor) {
  return cursor.Sees("(", 1) &&
         (cursor.Sees("RESAMPLE") || cursor.Sees("DBSCAN") || cursor.Sees("MODEL_INFERENCE"));
}

absl::StatusOr<Relation> ParseSignalRelation(TokenCursor& cursor) {
  const TokenCursor::Nesting nesting(cursor);
  NES_RETURN_IF_ERROR(nesting.Check());
  NES_ASSIGN_OR_RETURN(Relation relation, ParseArguments(cursor));
  NES_RETURN_IF_ERROR(cursor.Expect(")"));
  return relation;
}

}  // namespace nes::sql
