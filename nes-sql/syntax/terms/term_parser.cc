#include "nes-sql/syntax/terms/term_parser.h"

#include <array>
#include <utility>

#include "absl/strings/str_cat.h"

#include "nes-common/suggestion.h"
#include "nes-plan/expression.h"
#include "nes-sql/syntax/terms/call_parser.h"
#include "nes-sql/syntax/terms/literal_parser.h"
#include "nes-sql/tree/make_term.h"

namespace nes::sql {
namespace {

using TermParser = absl::StatusOr<Term> (*)(TokenCursor&);

struct Operator {
  absl::string_view symbol;
  absl::string_view function = symbol;
};

constexpr auto kArrows = std::to_array<Operator>({{"->"}, {"->>"}});
constexpr auto kProducts = std::to_array<Operator>({{"*"}, {"/"}, {"%"}});
constexpr auto kSums = std::to_array<Operator>({{"+"}, {"-"}});
constexpr auto kJoins = std::to_array<Operator>({{"||"}});
constexpr auto kLikes = std::to_array<Operator>({{"LIKE"}, {"ILIKE"}});
constexpr auto kComparisons = std::to_array<Operator>(
    {{"="}, {"==", "="}, {"<>"}, {"!=", "<>"}, {"<"}, {"<="}, {">"}, {">="}});

const Operator* AcceptOperator(TokenCursor& cursor, absl::Span<const Operator> operators) {
  for (const Operator& candidate : operators) {
    if (cursor.Accept(candidate.symbol)) return &candidate;
  }
  return nullptr;
}

absl::StatusOr<Term> NegateIf(bool negated, Term condition) {
  if (!negated) return condition;
  const Location location = condition.location;
  return Apply("NOT", location, ListOf(std::move(condition)));
}

// CASE [subject] WHEN ... THEN ... [ELSE ...] END
absl::StatusOr<Term> ParseCase(TokenCursor& cursor) {
  const Location start = cursor.Take().location;
  std::optional<Term> subject;
  if (!cursor.Sees("WHEN")) {
    NES_ASSIGN_OR_RETURN(subject, ParseTerm(cursor));
  }
  NES_RETURN_IF_ERROR(cursor.Expect("WHEN"));
  std::vector<Term> arguments;
  size_t size = 0;
  do {
    NES_ASSIGN_OR_RETURN(Term condition, ParseTerm(cursor));
    if (subject) {
      NES_ASSIGN_OR_RETURN(condition, Apply("=", condition.location, ListOf(*subject, condition)));
    }
    size += condition.size;
    NES_RETURN_IF_ERROR(At(start, CheckExpressionLimits(size, 1)));
    arguments.push_back(std::move(condition));
    NES_RETURN_IF_ERROR(cursor.Expect("THEN"));
    NES_ASSIGN_OR_RETURN(arguments.emplace_back(), ParseTerm(cursor));
  } while (cursor.Accept("WHEN"));
  arguments.push_back({.kind = Term::Kind::kTypedLiteral, .value = Constant::Null(Type::kNull)});
  if (cursor.Accept("ELSE")) {
    NES_ASSIGN_OR_RETURN(arguments.back(), ParseTerm(cursor));
  }
  NES_RETURN_IF_ERROR(cursor.Expect("END"));
  return Apply("CASE", cursor.Since(start), std::move(arguments));
}

absl::StatusOr<Term> ParseName(TokenCursor& cursor) {
  if (!cursor.SeesName()) return cursor.Unexpected("a column, a value or a function");
  Term term{.kind = Term::Kind::kName, .location = cursor.Peek().location};
  NES_ASSIGN_OR_RETURN(term.identifier, cursor.ExpectName("a column"));
  if (cursor.Accept(".")) {
    term.qualifier = term.identifier;
    NES_ASSIGN_OR_RETURN(term.identifier, cursor.ExpectAnyName("a column"));
  }
  term.location = cursor.Since(term.location);
  return term;
}

// [ARRAY] [element, ...]
absl::StatusOr<Term> ParseArray(TokenCursor& cursor) {
  const Location start = cursor.Peek().location;
  cursor.Accept("ARRAY");
  cursor.Take();
  std::vector<Term> elements;
  if (!cursor.Sees("]")) {
    NES_ASSIGN_OR_RETURN(elements, ParseList(cursor, ParseTerm));
  }
  if (!cursor.Accept("]")) return cursor.Unexpected("`,` or `]`");
  return Apply("ARRAY", cursor.Since(start), std::move(elements));
}

absl::StatusOr<Term> ParsePrimary(TokenCursor& cursor) {
  if (cursor.Sees("[", cursor.Sees("ARRAY") ? 1 : 0)) return ParseArray(cursor);
  if (SeesLiteral(cursor)) return ParseLiteral(cursor);
  if (cursor.Sees("CASE")) return ParseCase(cursor);
  if (SeesCall(cursor)) return ParseCall(cursor);
  const Location start = cursor.Peek().location;
  if (!cursor.Accept("(")) return ParseName(cursor);
  NES_ASSIGN_OR_RETURN(Term inner, ParseTerm(cursor));
  NES_RETURN_IF_ERROR(cursor.Expect(")"));
  inner.location = cursor.Since(start);
  return inner;
}

// What follows `::`.
absl::StatusOr<Term> ParseConversion(TokenCursor& cursor, Term operand) {
  NES_ASSIGN_OR_RETURN(const Type type, ParseType(cursor));
  const Location location = cursor.Since(operand.location);
  NES_ASSIGN_OR_RETURN(Term conversion, Apply("CAST", location, ListOf(std::move(operand))));
  conversion.target = type;
  return conversion;
}

// What follows `[`.
absl::StatusOr<Term> ParseSubscript(TokenCursor& cursor, Term array) {
  NES_ASSIGN_OR_RETURN(Term position, ParseTerm(cursor));
  NES_RETURN_IF_ERROR(cursor.Expect("]"));
  const Location location = cursor.Since(array.location);
  return Apply("ARRAY_EXTRACT", location, ListOf(std::move(array), std::move(position)));
}

// What follows `->` or `->>`.
absl::StatusOr<Term> ParseExtraction(TokenCursor& cursor, absl::string_view function, Term json) {
  NES_ASSIGN_OR_RETURN(Term way, ParsePrimary(cursor));
  const Location location = cursor.Since(json.location);
  return Apply(function, location, ListOf(std::move(json), std::move(way)));
}

// x, then any of ::type, [position], -> key and ->> key, from left to right.
absl::StatusOr<Term> ParsePostfixed(TokenCursor& cursor) {
  NES_ASSIGN_OR_RETURN(Term term, ParsePrimary(cursor));
  while (true) {
    if (cursor.Accept("::")) {
      NES_ASSIGN_OR_RETURN(term, ParseConversion(cursor, std::move(term)));
    } else if (cursor.Accept("[")) {
      NES_ASSIGN_OR_RETURN(term, ParseSubscript(cursor, std::move(term)));
    } else if (const Operator* arrow = AcceptOperator(cursor, kArrows)) {
      NES_ASSIGN_OR_RETURN(term, ParseExtraction(cursor, arrow->function, std::move(term)));
    } else {
      return term;
    }
  }
}

// Parses the operand of the prefix operator that comes next.
absl::StatusOr<Term> ParsePrefixed(TokenCursor& cursor, absl::string_view function,
                                   TermParser parse_operand) {
  const TokenCursor::Nesting nesting(cursor);
  NES_RETURN_IF_ERROR(nesting.Check());
  const Location start = cursor.Take().location;
  NES_ASSIGN_OR_RETURN(Term operand, parse_operand(cursor));
  return Apply(function, cursor.Since(start), ListOf(std::move(operand)));
}

absl::StatusOr<Term> ParseSigned(TokenCursor& cursor) {
  if (SeesLiteral(cursor)) return ParsePostfixed(cursor);
  if (cursor.Sees("-")) return ParsePrefixed(cursor, "NEGATE", ParseSigned);
  if (cursor.Sees("+")) return ParsePrefixed(cursor, "UNARY +", ParseSigned);
  return ParsePostfixed(cursor);
}

absl::StatusOr<Term> ParseLeftToRight(TokenCursor& cursor, absl::Span<const Operator> operators,
                                      TermParser parse_operand) {
  NES_ASSIGN_OR_RETURN(Term left, parse_operand(cursor));
  while (const Operator* found = AcceptOperator(cursor, operators)) {
    NES_ASSIGN_OR_RETURN(Term right, parse_operand(cursor));
    const Location location = cursor.Since(left.location);
    NES_ASSIGN_OR_RETURN(
        left, Apply(found->function, location, ListOf(std::move(left), std::move(right))));
  }
  return left;
}

absl::StatusOr<Term> ParseProduct(TokenCursor& cursor) {
  return ParseLeftToRight(cursor, kProducts, ParseSigned);
}

absl::StatusOr<Term> ParseSum(TokenCursor& cursor) {
  return ParseLeftToRight(cursor, kSums, ParseProduct);
}

absl::StatusOr<Term> ParseBetween(TokenCursor& cursor, const Term& subject) {
  NES_ASSIGN_OR_RETURN(const Term low, ParseOperand(cursor));
  NES_RETURN_IF_ERROR(cursor.Expect("AND"));
  NES_ASSIGN_OR_RETURN(const Term high, ParseOperand(cursor));
  const Location location = cursor.Since(subject.location);
  NES_ASSIGN_OR_RETURN(const Term above, Apply(">=", location, ListOf(subject, low)));
  NES_ASSIGN_OR_RETURN(const Term below, Apply("<=", location, ListOf(subject, high)));
  return Apply("AND", location, ListOf(above, below));
}

absl::StatusOr<Term> ParseIn(TokenCursor& cursor, const Term& subject) {
  NES_ASSIGN_OR_RETURN(std::vector<Term> arguments, ParseParenthesized(cursor, ParseTerm));
  arguments.insert(arguments.begin(), subject);
  return Apply("IN", cursor.Since(subject.location), std::move(arguments));
}

absl::StatusOr<Term> ParseLike(TokenCursor& cursor, absl::string_view function, Term subject) {
  const Location start = subject.location;
  std::vector<Term> arguments = ListOf(std::move(subject));
  NES_ASSIGN_OR_RETURN(arguments.emplace_back(), ParseOperand(cursor));
  if (cursor.Accept("ESCAPE")) {
    NES_ASSIGN_OR_RETURN(arguments.emplace_back(), ParseOperand(cursor));
  }
  return Apply(function, cursor.Since(start), std::move(arguments));
}

// An operand, then perhaps [NOT] BETWEEN, IN, LIKE or ILIKE.
absl::StatusOr<Term> ParseMembership(TokenCursor& cursor) {
  NES_ASSIGN_OR_RETURN(Term subject, ParseOperand(cursor));
  const bool negated = cursor.Accept("NOT");
  if (cursor.Accept("BETWEEN")) {
    NES_ASSIGN_OR_RETURN(subject, ParseBetween(cursor, subject));
  } else if (cursor.Accept("IN")) {
    NES_ASSIGN_OR_RETURN(subject, ParseIn(cursor, subject));
  } else if (const Operator* like = AcceptOperator(cursor, kLikes)) {
    NES_ASSIGN_OR_RETURN(subject, ParseLike(cursor, like->function, std::move(subject)));
  } else if (negated) {
    return cursor.Unexpected("`IN`, `BETWEEN` or `LIKE`");
  }
  return NegateIf(negated, std::move(subject));
}

absl::StatusOr<Term> ParseComparison(TokenCursor& cursor) {
  return ParseLeftToRight(cursor, kComparisons, ParseMembership);
}

// What follows IS [NOT].
absl::StatusOr<Term> ParseProperty(TokenCursor& cursor, Term subject) {
  const Location start = subject.location;
  if (cursor.Accept("NULL"))
    return Apply("ISNULL", cursor.Since(start), ListOf(std::move(subject)));
  if (cursor.Accept("DISTINCT")) {
    NES_RETURN_IF_ERROR(cursor.Expect("FROM"));
    NES_ASSIGN_OR_RETURN(Term other, ParseComparison(cursor));
    return Apply("IS DISTINCT FROM", cursor.Since(start),
                 ListOf(std::move(subject), std::move(other)));
  }
  const bool is_false = cursor.Accept("FALSE");
  if (!is_false && !cursor.Accept("TRUE")) {
    return cursor.Unexpected("`NULL`, `TRUE`, `FALSE` or `DISTINCT FROM`");
  }
  NES_ASSIGN_OR_RETURN(subject, NegateIf(is_false, std::move(subject)));
  return Apply("IS TRUE", cursor.Since(start), ListOf(std::move(subject)));
}

absl::StatusOr<Term> ParseIs(TokenCursor& cursor) {
  NES_ASSIGN_OR_RETURN(Term subject, ParseComparison(cursor));
  if (!cursor.Accept("IS")) return subject;
  const bool negated = cursor.Accept("NOT");
  NES_ASSIGN_OR_RETURN(Term test, ParseProperty(cursor, std::move(subject)));
  return NegateIf(negated, std::move(test));
}

absl::StatusOr<Term> ParseNegation(TokenCursor& cursor) {
  if (cursor.Sees("NOT") || cursor.Sees("!")) return ParsePrefixed(cursor, "NOT", ParseNegation);
  return ParseIs(cursor);
}

// One call for the whole chain, so that a long one is not deep.
absl::StatusOr<Term> ParseJunction(TokenCursor& cursor, absl::string_view keyword,
                                   TermParser parse_operand) {
  std::vector<Term> operands;
  do {
    NES_ASSIGN_OR_RETURN(operands.emplace_back(), parse_operand(cursor));
  } while (cursor.Accept(keyword));
  if (operands.size() == 1) return std::move(operands[0]);
  const Location location = cursor.Since(operands[0].location);
  return Apply(keyword, location, std::move(operands));
}

absl::StatusOr<Term> ParseConjunction(TokenCursor& cursor) {
  return ParseJunction(cursor, "AND", ParseNegation);
}

}  // namespace

absl::StatusOr<Term> ParseTerm(TokenCursor& cursor) {
  const TokenCursor::Nesting nesting(cursor);
  NES_RETURN_IF_ERROR(nesting.Check());
  return ParseJunction(cursor, "OR", ParseConjunction);
}

absl::StatusOr<Term> ParseOperand(TokenCursor& cursor) {
  return ParseLeftToRight(cursor, kJoins, ParseSum);
}

absl::StatusOr<Type> ParseType(TokenCursor& cursor) {
  const Location start = cursor.Peek().location;
  const std::string prefix = cursor.Accept("UNSIGNED") ? "UNSIGNED " : "";
  NES_ASSIGN_OR_RETURN(const Identifier word, cursor.ExpectName("a type, such as INT64"));
  const std::string name = absl::StrCat(prefix, word.name.spelling);
  const std::optional<Type> type = FindType(name);
  if (!type || *type == Type::kNull) {
    return ErrorAt(cursor.Since(start), "Unknown type `%s`.%s", name, Suggest(name, TypeNames()));
  }
  if (cursor.Sees("(")) {
    return ErrorAt(cursor.Peek().location,
                   "Types take no length or precision. VARCHAR holds text of any length.");
  }
  if (!cursor.Accept("[")) return *type;
  if (!cursor.Accept("]")) {
    return ErrorAt(cursor.Peek().location, "Arrays have no fixed length. Write %s[].", name);
  }
  if (cursor.Sees("[") && cursor.Sees("]", 1)) {
    return ErrorAt(cursor.Peek().location, "There are no arrays of arrays. Use JSON[] instead.");
  }
  return ArrayOf(*type);
}

}  // namespace nes::sql
