#include "nes-sql/syntax/terms/call_parser.h"

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"

#include "nes-sql/syntax/terms/term_parser.h"
#include "nes-sql/tree/make_term.h"

namespace nes::sql {
namespace {

// Each parser below reads what stands between the parentheses into `call`, and may rename it.
using ArgumentParser = absl::Status (*)(TokenCursor& cursor, Term& call);

absl::Status AddArgument(TokenCursor& cursor, Term& call) {
  NES_ASSIGN_OR_RETURN(call.arguments.emplace_back(), ParseTerm(cursor));
  return absl::OkStatus();
}

absl::Status AddFurtherArguments(TokenCursor& cursor, Term& call) {
  while (cursor.Accept(",")) NES_RETURN_IF_ERROR(AddArgument(cursor, call));
  return absl::OkStatus();
}

bool AcceptIgnoreNulls(TokenCursor& cursor) {
  return cursor.Sees("NULLS", 1) && cursor.Accept("IGNORE") && cursor.Accept("NULLS");
}

absl::Status ParsePlain(TokenCursor& cursor, Term& call) {
  if (cursor.Sees(")")) return absl::OkStatus();
  if (cursor.Sees("DISTINCT")) {
    return ErrorAt(
        cursor.Peek().location,
        "Only COUNT takes DISTINCT. For others, group by the value in a subquery first.");
  }
  NES_RETURN_IF_ERROR(AddArgument(cursor, call));
  NES_RETURN_IF_ERROR(AddFurtherArguments(cursor, call));
  call.ignores_nulls = AcceptIgnoreNulls(cursor);
  return absl::OkStatus();
}

// * | variable.* | [DISTINCT] x
absl::Status ParseCount(TokenCursor& cursor, Term& call) {
  if (cursor.Accept("*")) return absl::OkStatus();
  if (cursor.Sees(".", 1) && cursor.Sees("*", 2)) {
    Term& rows = call.arguments.emplace_back(Term{.location = cursor.Peek().location});
    NES_ASSIGN_OR_RETURN(rows.qualifier, cursor.ExpectName("a variable"));
    cursor.Take();
    rows.identifier = {.name = {"*"}, .location = cursor.Take().location};
    return absl::OkStatus();
  }
  if (cursor.Accept("DISTINCT")) call.identifier.name = {"COUNT_DISTINCT"};
  return ParsePlain(cursor, call);
}

// x AS type
absl::Status ParseCast(TokenCursor& cursor, Term& call) {
  call.kind = Term::Kind::kOperator;
  call.identifier.name = {call.identifier.name.Folded() == "TRY_CAST" ? "TRY_CAST" : "CAST"};
  NES_RETURN_IF_ERROR(AddArgument(cursor, call));
  NES_RETURN_IF_ERROR(cursor.Expect("AS"));
  NES_ASSIGN_OR_RETURN(call.target, ParseType(cursor));
  return absl::OkStatus();
}

// field FROM x [AT TIME ZONE zone | , zone]
absl::Status ParseExtract(TokenCursor& cursor, Term& call) {
  if (cursor.Peek().kind != TokenKind::kString && !cursor.SeesName()) {
    return cursor.Unexpected("a field, such as HOUR");
  }
  const Token& field = cursor.Take();
  const bool is_epoch = absl::AsciiStrToUpper(field.text) == "EPOCH";
  call.identifier.name = {is_epoch ? "EPOCH" : "DATE_PART"};
  if (!is_epoch) {
    call.arguments.push_back({.kind = Term::Kind::kTypedLiteral,
                              .location = field.location,
                              .value = Constant::OfText(field.text)});
  }
  NES_RETURN_IF_ERROR(cursor.Expect("FROM"));
  NES_RETURN_IF_ERROR(AddArgument(cursor, call));
  if (!cursor.Accept("AT")) return AddFurtherArguments(cursor, call);
  NES_RETURN_IF_ERROR(cursor.Expect("TIME"));
  NES_RETURN_IF_ERROR(cursor.Expect("ZONE"));
  return AddArgument(cursor, call);
}

// part IN x
absl::Status ParsePosition(TokenCursor& cursor, Term& call) {
  const TokenCursor::Nesting nesting(cursor);
  NES_RETURN_IF_ERROR(nesting.Check());
  call.identifier.name = {"STRPOS"};
  NES_ASSIGN_OR_RETURN(Term part, ParseOperand(cursor));
  NES_RETURN_IF_ERROR(cursor.Expect("IN"));
  NES_RETURN_IF_ERROR(AddArgument(cursor, call));
  call.arguments.push_back(std::move(part));
  return absl::OkStatus();
}

// x FROM start [FOR length], or with commas
absl::Status ParseSubstring(TokenCursor& cursor, Term& call) {
  NES_RETURN_IF_ERROR(AddArgument(cursor, call));
  if (!cursor.Accept("FROM")) return AddFurtherArguments(cursor, call);
  NES_RETURN_IF_ERROR(AddArgument(cursor, call));
  return cursor.Accept("FOR") ? AddArgument(cursor, call) : absl::OkStatus();
}

// [BOTH | LEADING | TRAILING] [characters] FROM x, or with commas
absl::Status ParseTrim(TokenCursor& cursor, Term& call) {
  const bool may_name_side = !cursor.Sees(")", 1) && !cursor.Sees(",", 1);
  if (may_name_side && !cursor.Accept("BOTH")) {
    if (cursor.Accept("LEADING")) {
      call.identifier.name = {"LTRIM"};
    } else if (cursor.Accept("TRAILING")) {
      call.identifier.name = {"RTRIM"};
    }
  }
  if (!cursor.Sees("FROM")) NES_RETURN_IF_ERROR(AddArgument(cursor, call));
  if (!cursor.Accept("FROM")) return AddFurtherArguments(cursor, call);
  NES_RETURN_IF_ERROR(AddArgument(cursor, call));
  std::ranges::reverse(call.arguments);
  return absl::OkStatus();
}

struct SpecialCall {
  absl::string_view name;
  ArgumentParser parse;
};

constexpr auto kSpecialCalls = std::to_array<SpecialCall>({{"CAST", ParseCast},
                                                           {"CASTTOTYPE", ParseCast},
                                                           {"COUNT", ParseCount},
                                                           {"EXTRACT", ParseExtract},
                                                           {"POSITION", ParsePosition},
                                                           {"SUBSTRING", ParseSubstring},
                                                           {"TRIM", ParseTrim},
                                                           {"TRY_CAST", ParseCast}});

ArgumentParser ParserFor(const Name& function) {
  const std::string name = absl::AsciiStrToUpper(function.spelling);
  const auto* special = std::ranges::find(kSpecialCalls, name, &SpecialCall::name);
  return special == kSpecialCalls.end() ? ParsePlain : special->parse;
}

// What could follow the time in standard SQL, but not in a stream.
absl::Status RefuseOtherOrders(const TokenCursor& cursor) {
  const Location location = cursor.Peek().location;
  if (cursor.Sees("DESC")) {
    return ErrorAt(location, "A stream can be read only from earlier to later. Leave out DESC.");
  }
  if (cursor.Sees(",")) {
    return ErrorAt(location,
                   "OVER orders by the time alone. Leave out the other keys; rows of equal time "
                   "keep their source's order.");
  }
  if (cursor.Sees("ROWS") || cursor.Sees("RANGE") || cursor.Sees("GROUPS")) {
    return ErrorAt(location,
                   "OVER takes no frame. Leave it out, or aggregate with a clause such as "
                   "WINDOW SLIDING(ts, SIZE 10 ROWS, ADVANCE BY 1 ROWS).");
  }
  return absl::OkStatus();
}

// ([PARTITION BY keys] ORDER BY time [ASC])
absl::StatusOr<OverClause> ParseOver(TokenCursor& cursor) {
  OverClause over;
  NES_RETURN_IF_ERROR(cursor.Expect("("));
  if (cursor.Accept("PARTITION")) {
    NES_RETURN_IF_ERROR(cursor.Expect("BY"));
    NES_ASSIGN_OR_RETURN(over.keys, ParseList(cursor, ParseTerm));
  }
  if (!cursor.Accept("ORDER")) {
    return ErrorAt(cursor.Peek().location,
                   "OVER needs the time that orders the rows. Add it here, as in ORDER BY ts.");
  }
  NES_RETURN_IF_ERROR(cursor.Expect("BY"));
  NES_ASSIGN_OR_RETURN(over.time, ParseTerm(cursor));
  cursor.Accept("ASC");
  NES_RETURN_IF_ERROR(RefuseOtherOrders(cursor));
  NES_RETURN_IF_ERROR(cursor.Expect(")"));
  return over;
}

// [IGNORE NULLS] [OVER (...)]
absl::Status ParseClauses(TokenCursor& cursor, Term& call) {
  if (AcceptIgnoreNulls(cursor)) call.ignores_nulls = true;
  if (cursor.Sees("FILTER") && cursor.Sees("(", 1)) {
    return ErrorAt(
        cursor.Peek().location,
        "There is no FILTER. Aggregates skip NULL, so write SUM(IF(condition, x, NULL)).");
  }
  if (!cursor.Accept("OVER")) return absl::OkStatus();
  NES_ASSIGN_OR_RETURN(OverClause over, ParseOver(cursor));
  call.over = std::make_shared<const OverClause>(std::move(over));
  return absl::OkStatus();
}

}  // namespace

bool SeesCall(const TokenCursor& cursor) {
  return (cursor.SeesName() || cursor.Sees("LEFT") || cursor.Sees("RIGHT")) && cursor.Sees("(", 1);
}

absl::StatusOr<Term> ParseCall(TokenCursor& cursor) {
  Term call{.kind = Term::Kind::kFunction};
  NES_ASSIGN_OR_RETURN(call.identifier, cursor.ExpectAnyName("a function"));
  if (call.identifier.name.Folded() == "UNNEST") {
    return ErrorAt(call.identifier.location,
                   "UNNEST stands after a source, as in FROM s, UNNEST(array) AS x.");
  }
  cursor.Take();
  NES_RETURN_IF_ERROR(ParserFor(call.identifier.name)(cursor, call));
  if (!cursor.Accept(")")) {
    return cursor.Unexpected(call.kind == Term::Kind::kFunction ? "`,` or `)`" : "`)`");
  }
  NES_RETURN_IF_ERROR(ParseClauses(cursor, call));
  call.location = cursor.Since(call.identifier.location);
  NES_RETURN_IF_ERROR(Measure(call));
  return call;
}

}  // namespace nes::sql
