#include "nes-sql/syntax/token_cursor.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

#include "nes-common/conversion/utf8.h"
#include "nes-common/suggestion.h"

namespace nes::sql {
namespace {

constexpr size_t kDeepestNesting = 100;

// Few words are reserved: `start`, `end`, `value` and `timestamp` make good column names.
constexpr auto kReserved = std::to_array<absl::string_view>(
    {"AND",    "AS",    "CASE",   "CREATE", "DISTINCT", "ELSE",  "FALSE",
     "FROM",   "GROUP", "HAVING", "INTO",   "NOT",      "NULL",  "OR",
     "SELECT", "THEN",  "TRUE",   "UNION",  "WHEN",     "WHERE", "WINDOW"});

// These may be names, but go on with the statement where an alias without AS could stand.
constexpr auto kClauseWords = std::to_array<absl::string_view>(
    {"ASOF", "CROSS", "FULL", "INNER", "JOIN", "LEFT", "LIMIT", "MATCH_RECOGNIZE", "NATURAL",
     "OFFSET", "ON", "ORDER", "PARTITION", "RIGHT", "SET", "USING", "WATERMARK", "WITHIN"});

// Parts of the language that this version refuses, and that must not pass for an alias either.
constexpr auto kUnsupported =
    std::to_array<absl::string_view>({"EXCEPT", "INTERSECT", "QUALIFY", "STREAM"});

bool IsOneOf(const Token& token, absl::Span<const absl::string_view> texts) {
  if (token.kind != TokenKind::kWord && token.kind != TokenKind::kSymbol) return false;
  return std::ranges::any_of(
      texts, [&](absl::string_view text) { return absl::EqualsIgnoreCase(text, token.text); });
}

}  // namespace

absl::Status TokenCursor::Nesting::Check() const {
  if (cursor_.depth_ <= kDeepestNesting) return absl::OkStatus();
  return ErrorAt(cursor_.Peek().location,
                 "Parentheses and subqueries may be nested %d deep. Simplify this statement.",
                 kDeepestNesting);
}

const Token& TokenCursor::Peek(size_t ahead) const {
  return tokens_[std::min(position_ + ahead, tokens_.size() - 1)];
}

const Token& TokenCursor::Take() {
  const Token& token = Peek();
  if (token.kind != TokenKind::kEnd) ++position_;
  tried_.clear();
  after_bare_alias_ = false;
  return token;
}

bool TokenCursor::Sees(absl::string_view text, size_t ahead) const {
  return IsOneOf(Peek(ahead), {text});
}

bool TokenCursor::SeesName(size_t ahead) const {
  const Token& token = Peek(ahead);
  return token.kind == TokenKind::kQuotedName ||
         (token.kind == TokenKind::kWord && !IsOneOf(token, kReserved));
}

bool TokenCursor::SeesUnsupported() const { return IsOneOf(Peek(), kUnsupported); }

bool TokenCursor::Accept(absl::string_view text) {
  if (Sees(text)) {
    Take();
    return true;
  }
  if (absl::ascii_isalpha(text[0])) tried_.emplace_back(text);
  return false;
}

absl::Status TokenCursor::Expect(absl::string_view text) {
  return Accept(text) ? absl::OkStatus() : Unexpected(absl::StrCat("`", text, "`"));
}

absl::StatusOr<Identifier> TokenCursor::ExpectName(absl::string_view what) {
  if (IsOneOf(Peek(), kReserved)) {
    return ErrorAt(Peek().location,
                   "Expected %s, but `%s` is a keyword. To use it as a name, write \"%s\".", what,
                   Peek().text, Peek().text);
  }
  return ExpectAnyName(what);
}

absl::StatusOr<Identifier> TokenCursor::ExpectAnyName(absl::string_view what) {
  const bool quoted = Peek().kind == TokenKind::kQuotedName;
  if ((!quoted && Peek().kind != TokenKind::kWord) || Peek().text.empty()) return Unexpected(what);
  const Token& token = Take();
  return Identifier{.name = {.spelling = token.text, .quoted = quoted}, .location = token.location};
}

absl::StatusOr<std::optional<Identifier>> TokenCursor::AcceptAlias() {
  const bool bare = !Accept("AS");
  if (bare && (!SeesName() || SeesUnsupported() || IsOneOf(Peek(), kClauseWords)))
    return std::nullopt;
  NES_ASSIGN_OR_RETURN(Identifier alias, ExpectName("a name"));
  after_bare_alias_ = bare;
  return alias;
}

Location TokenCursor::Since(Location start) const {
  return {start.begin, tokens_[position_ - 1].location.end};
}

absl::string_view TokenCursor::TextOf(Location location) const {
  return script_.substr(location.begin, location.end - location.begin);
}

std::optional<absl::Status> TokenCursor::MisspelledKeyword() const {
  const auto suspect = [](const Token& token,
                          absl::Span<const std::string> keywords) -> std::optional<absl::Status> {
    if (token.kind != TokenKind::kWord || token.text.size() < 3) return std::nullopt;
    if (IsOneOf(token, kReserved)) return std::nullopt;
    const std::optional<std::string> keyword = ClosestMatch(token.text, keywords);
    if (!keyword) return std::nullopt;
    return ErrorAt(token.location, "Unexpected `%s`. Did you mean `%s`?", token.text, *keyword);
  };
  // In `SELECT x FORM t`, the misspelled keyword has just passed for an alias.
  if (after_bare_alias_) {
    if (auto error = suspect(tokens_[position_ - 1], tried_)) return error;
  }
  return suspect(Peek(), tried_);
}

absl::Status TokenCursor::Unexpected(absl::string_view expected) const {
  const Token& token = Peek();
  if (Sees("SELECT") && position_ > 0 && IsOneOf(tokens_[position_ - 1], {"("})) {
    return ErrorAt(
        token.location,
        "A subquery can stand only after FROM or JOIN, or in WITH. Join with it instead.");
  }
  if (Sees("WATERMARK")) {
    return ErrorAt(token.location,
                   "A watermark belongs to its source. Set max_delay = '2 SEC' there instead.");
  }
  if (Sees("|") || Sees(":")) {
    return ErrorAt(token.location, "'%s' has no meaning here. %s", token.text,
                   Sees("|") ? "Join conditions with AND or OR, and bits with BITAND or BITOR."
                             : "Convert with x::type, and take part of an array with ARRAY_SLICE.");
  }
  if (SeesUnsupported()) {
    return ErrorAt(token.location,
                   "This version does not support `%s` here. docs/language.md lists what it does.",
                   absl::AsciiStrToUpper(token.text));
  }
  if (std::optional<absl::Status> error = MisspelledKeyword()) return *error;
  if (token.kind == TokenKind::kEnd) {
    return ErrorAt(token.location, "Expected %s, but the script ends here.", expected);
  }
  return ErrorAt(token.location, "Expected %s, but found `%s`.", expected,
                 Printable(TextOf(token.location).substr(0, 40)));
}

}  // namespace nes::sql
