#include "nes-sql/syntax/terms/literal_parser.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

#include "nes-common/conversion/parse_value.h"
#include "nes-common/suggestion.h"
#include "nes-common/time/duration.h"

namespace nes::sql {
namespace {

size_t SignLength(const TokenCursor& cursor) {
  return cursor.Sees("-") || cursor.Sees("+") ? 1 : 0;
}

bool IsNumeral(const Token& token) {
  return token.kind == TokenKind::kInteger || token.kind == TokenKind::kDecimal;
}

// The type of the bare literal that comes next, if one does.
std::optional<Type> BareType(const TokenCursor& cursor) {
  const TokenKind after_sign = cursor.Peek(SignLength(cursor)).kind;
  if (after_sign == TokenKind::kInteger) return Type::kInt64;
  if (after_sign == TokenKind::kDecimal) return Type::kFloat64;
  if (cursor.Peek().kind == TokenKind::kString) return Type::kText;
  if (cursor.Sees("TRUE") || cursor.Sees("FALSE")) return Type::kBoolean;
  return std::nullopt;
}

// The type that `type(...)`, `TIMESTAMP '...'` or `JSON '...'` names, if one of them comes next.
std::optional<Type> WrittenType(const TokenCursor& cursor) {
  if (cursor.Peek().kind != TokenKind::kWord) return std::nullopt;
  const bool is_time = cursor.Sees("TIMESTAMP") || cursor.Sees("DATE");
  if (is_time && cursor.Peek(1).kind == TokenKind::kString) return Type::kTimestamp;
  if (cursor.Sees("JSON") && cursor.Peek(1).kind == TokenKind::kString) return Type::kJson;
  return cursor.Sees("(", 1) ? FindType(cursor.Peek().text) : std::nullopt;
}

absl::StatusOr<Constant> ParseTyped(TokenCursor& cursor, Type type) {
  cursor.Take();
  const bool parenthesized = cursor.Accept("(");
  const Location start = cursor.Peek().location;
  // Older scripts write VARSIZED("on").
  const std::optional<std::string> text =
      cursor.Peek().kind == TokenKind::kQuotedName ? cursor.Take().text : AcceptValue(cursor);
  if (!text) {
    return ErrorAt(start, "%s(...) takes a constant. To convert a value, write CAST(x AS %s).",
                   NameOf(type), NameOf(type));
  }
  NES_ASSIGN_OR_RETURN(Constant value, At(cursor.Since(start), ReadConstant(type, *text)));
  if (parenthesized) NES_RETURN_IF_ERROR(cursor.Expect(")"));
  return value;
}

bool SeesUnit(const TokenCursor& cursor, size_t ahead) {
  const Token& token = cursor.Peek(ahead);
  return token.kind == TokenKind::kWord && MakeDuration(1, token.text).ok();
}

// A column may be called `interval`, so `interval - 5` is a literal only if a unit follows.
bool SeesInterval(const TokenCursor& cursor) {
  if (!cursor.Sees("INTERVAL")) return false;
  if (cursor.Sees("-", 1) || cursor.Sees("+", 1)) {
    return IsNumeral(cursor.Peek(2)) && SeesUnit(cursor, 3);
  }
  return IsNumeral(cursor.Peek(1)) || cursor.Peek(1).kind == TokenKind::kString;
}

// INTERVAL 5 MIN, INTERVAL '5' MINUTE or INTERVAL '5 minutes'
absl::StatusOr<Constant> ParseIntervalLiteral(TokenCursor& cursor) {
  const Location start = cursor.Take().location;
  std::string text = AcceptValue(cursor).value_or("");
  const bool needs_unit = text.find_first_not_of("0123456789+-. ") == std::string::npos;
  if (needs_unit && !cursor.SeesName()) {
    return cursor.Unexpected("a unit of time, such as MIN");
  }
  if (needs_unit) absl::StrAppend(&text, " ", cursor.Take().text);
  const std::string lower = absl::AsciiStrToLower(text);
  if (absl::StrContains(lower, "month") || absl::StrContains(lower, "year")) {
    return ErrorAt(cursor.Since(start),
                   "Months and years have no fixed length. Give the INTERVAL in days.");
  }
  // Otherwise the unit in INTERVAL '1:30' MINUTE would pass for an alias.
  if (!needs_unit && SeesUnit(cursor, 0) && cursor.Peek().text.size() > 2) {
    return ErrorAt(cursor.Peek().location,
                   "Only a plain number takes a unit after it. Write INTERVAL '1 hour 30 minutes', "
                   "and AS before a name.");
  }
  return At(cursor.Since(start), ReadConstant(Type::kInterval, text));
}

absl::StatusOr<Constant> ParseBare(TokenCursor& cursor, Type type) {
  const Location start = cursor.Peek().location;
  const std::string text = AcceptValue(cursor).value_or("");
  if (type == Type::kInt64 && !Constant::Parse(type, text) && text[0] != '-') type = Type::kUInt64;
  return At(cursor.Since(start), ReadConstant(type, text));
}

}  // namespace

bool SeesLiteral(const TokenCursor& cursor) {
  return cursor.Sees("NULL") || BareType(cursor) || WrittenType(cursor) || SeesInterval(cursor);
}

absl::StatusOr<Term> ParseLiteral(TokenCursor& cursor) {
  Term literal{.kind = Term::Kind::kTypedLiteral, .location = cursor.Peek().location};
  if (cursor.Accept("NULL")) {
    literal.value = Constant::Null(Type::kNull);
  } else if (SeesInterval(cursor)) {
    NES_ASSIGN_OR_RETURN(literal.value, ParseIntervalLiteral(cursor));
  } else if (const std::optional<Type> written = WrittenType(cursor)) {
    NES_ASSIGN_OR_RETURN(literal.value, ParseTyped(cursor, *written));
  } else if (const std::optional<Type> bare = BareType(cursor)) {
    literal.kind = Term::Kind::kBareLiteral;
    NES_ASSIGN_OR_RETURN(literal.value, ParseBare(cursor, *bare));
  }
  literal.location = cursor.Since(literal.location);
  return literal;
}

std::optional<std::string> AcceptValue(TokenCursor& cursor) {
  if (!BareType(cursor)) return std::nullopt;
  const std::string sign = SignLength(cursor) > 0 ? cursor.Take().text : "";
  return sign + cursor.Take().text;
}

absl::StatusOr<Constant> ReadConstant(Type type, absl::string_view text) {
  if (std::optional<Constant> value = Constant::Parse(type, text)) return *std::move(value);
  return InvalidInput("%s is not a valid %s, which is %s.", Excerpt(text), NameOf(type),
                      DescribeSyntax(type));
}

}  // namespace nes::sql
