#include "nes-sql/syntax/literal_parser.h"

#include <utility>

#include "nes-common/conversion/parse_value.h"
#include "nes-common/suggestion.h"

namespace nes::sql {
namespace {

size_t SignLength(const TokenCursor& cursor) {
  return cursor.Sees("-") || cursor.Sees("+") ? 1 : 0;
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

// The type that `type(...)` or `TIMESTAMP '...'` names, if one of them comes next.
std::optional<Type> WrittenType(const TokenCursor& cursor) {
  if (cursor.Peek().kind != TokenKind::kWord) return std::nullopt;
  const bool prefixed = cursor.Sees("TIMESTAMP") && cursor.Peek(1).kind == TokenKind::kString;
  return prefixed || cursor.Sees("(", 1) ? FindType(cursor.Peek().text) : std::nullopt;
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

absl::StatusOr<Constant> ParseBare(TokenCursor& cursor, Type type) {
  const Location start = cursor.Peek().location;
  const std::string text = AcceptValue(cursor).value_or("");
  if (type == Type::kInt64 && !Constant::Parse(type, text) && text[0] != '-') type = Type::kUInt64;
  return At(cursor.Since(start), ReadConstant(type, text));
}

}  // namespace

bool SeesLiteral(const TokenCursor& cursor) {
  return cursor.Sees("NULL") || BareType(cursor) || WrittenType(cursor);
}

absl::StatusOr<Term> ParseLiteral(TokenCursor& cursor) {
  Term literal{.kind = Term::Kind::kTypedLiteral, .location = cursor.Peek().location};
  if (cursor.Accept("NULL")) {
    literal.value = Constant::Null(Type::kNull);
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
