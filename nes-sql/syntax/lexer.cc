#include "nes-sql/syntax/lexer.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"

#include "nes-common/conversion/utf8.h"
#include "nes-common/suggestion.h"

namespace nes::sql {
namespace {

// Longer ones first, so that "<=" is not read as "<".
constexpr auto kSymbols = std::to_array<absl::string_view>(
    {"->>", "->", "<=", ">=", "<>", "!=", "==", "||", "::", ":=", "(", ")", "[", "]", "{", "}",
     "|",   "?",  ":",  ",",  ";",  ".",  "+",  "-",  "*",  "/",  "%", "<", ">", "=", "!"});

constexpr absl::string_view kNoBreakSpace = "\xC2\xA0";

bool IsWordCharacter(char character) { return absl::ascii_isalnum(character) || character == '_'; }

class Lexer {
 public:
  explicit Lexer(absl::string_view script) : script_(script) { Skip(kByteOrderMark); }

  absl::StatusOr<Token> Next() {
    // The end is located just after the last token, where a caret helps most.
    const size_t previous_end = position_;
    NES_RETURN_IF_ERROR(SkipBlanksAndComments());
    start_ = position_;
    if (rest().empty()) return Token{.location = {previous_end, previous_end}};
    if (AtEventHint() || (is_in_hint_ && absl::StartsWith(rest(), "*/"))) {
      position_ += std::exchange(is_in_hint_, !is_in_hint_) ? 2 : 3;
      return MakeToken(TokenKind::kSymbol);
    }
    if (AtDigit() || (Peek() == '.' && AtDigit(1))) return ReadNumber();
    if (IsWordCharacter(Peek())) {
      while (IsWordCharacter(Peek())) ++position_;
      return MakeToken(TokenKind::kWord);
    }
    if (Peek() == '\'') return ReadQuoted(TokenKind::kString);
    if (Peek() == '"' || Peek() == '`') return ReadQuoted(TokenKind::kQuotedName);
    for (const absl::string_view symbol : kSymbols) {
      if (Skip(symbol)) return MakeToken(TokenKind::kSymbol);
    }
    return StrayCharacter();
  }

 private:
  absl::string_view rest() const { return script_.substr(position_); }
  char Peek(size_t ahead = 0) const { return ahead < rest().size() ? rest()[ahead] : '\0'; }
  bool AtDigit(size_t ahead = 0) const { return absl::ascii_isdigit(Peek(ahead)); }

  bool Skip(absl::string_view text) {
    if (!absl::StartsWith(rest(), text)) return false;
    position_ += text.size();
    return true;
  }

  void SkipDigits() {
    while (AtDigit()) ++position_;
  }

  Token MakeToken(TokenKind kind) const {
    return {.kind = kind,
            .text = std::string(script_.substr(start_, position_ - start_)),
            .location = {start_, position_}};
  }

  absl::Status SkipBlanksAndComments() {
    while (true) {
      if (absl::ascii_isspace(Peek())) {
        ++position_;
      } else if (Skip("--")) {
        position_ = std::min(script_.find_first_of("\r\n", position_), script_.size());
      } else if (!AtEventHint() && Skip("/*")) {
        const size_t close = script_.find("*/", position_);
        if (close == absl::string_view::npos) {
          return ErrorAt({position_ - 2, position_}, "This comment never ends. Close it with */.");
        }
        position_ = close + 2;
      } else if (!Skip(kNoBreakSpace)) {
        return absl::OkStatus();
      }
    }
  }

  // Other hints are comments.
  bool AtEventHint() const {
    absl::string_view hint = rest();
    return !is_in_hint_ && absl::ConsumePrefix(&hint, "/*+") &&
           absl::StartsWithIgnoreCase(absl::StripLeadingAsciiWhitespace(hint), "EVENT");
  }

  absl::StatusOr<Token> ReadNumber() {
    SkipDigits();
    bool decimal = Skip(".");
    SkipDigits();
    const size_t sign = Peek(1) == '+' || Peek(1) == '-' ? 1 : 0;
    if (absl::ascii_tolower(Peek()) == 'e' && AtDigit(1 + sign)) {
      decimal = true;
      position_ += 1 + sign;
      SkipDigits();
    }
    // Otherwise 0x1F or 1_000 would pass as a number and an alias.
    if (IsWordCharacter(Peek())) {
      while (IsWordCharacter(Peek())) ++position_;
      return ErrorAt({start_, position_},
                     "This is neither a number nor a name. Put a blank before a unit, as in `10 "
                     "SEC`, and double quotes around a name that starts with a digit.");
    }
    return MakeToken(decimal ? TokenKind::kDecimal : TokenKind::kInteger);
  }

  // A doubled quote stands for one. In a string, a backslash shields the next character, and stays.
  absl::StatusOr<Token> ReadQuoted(TokenKind kind) {
    const char quote = script_[position_++];
    std::string text;
    while (!rest().empty()) {
      const char character = script_[position_++];
      if (character == quote && !Skip({&quote, 1})) {
        return Token{.kind = kind, .text = std::move(text), .location = {start_, position_}};
      }
      text += character;
      if (character == '\\' && kind == TokenKind::kString && !rest().empty()) {
        text += script_[position_++];
      }
    }
    const bool is_shielded = kind == TokenKind::kString && absl::StrContains(text, "\\'");
    return ErrorAt({start_, start_ + 1}, "This quote is never closed. Add the missing %c.%s", quote,
                   is_shielded ? " A quote after a backslash does not close it." : "");
  }

  absl::Status StrayCharacter() const {
    if (absl::StartsWith(script_, "\xFF\xFE") || absl::StartsWith(script_, "\xFE\xFF")) {
      return InvalidInput("The script is in UTF-16. Save it as UTF-8.");
    }
    const size_t length = std::max<size_t>(CharacterLength(rest()), 1);
    const char* remedy = "Put double quotes around a name that contains it.";
    if (Peek() == '#') remedy = "A comment starts with --.";
    if (Peek() == '&') remedy = "Join conditions with AND or OR, and bits with BITAND or BITOR.";
    if (Peek() == '^') remedy = "Use POW(x, y) for a power. A pattern has no anchors.";
    if (absl::StartsWith(rest(), "\xE2\x80")) remedy = "Use plain quotes and hyphens: ' \" -";
    return ErrorAt({position_, position_ + length}, "%s has no meaning here. %s",
                   Excerpt(rest().substr(0, length)), remedy);
  }

  absl::string_view script_;
  size_t position_ = 0;
  bool is_in_hint_ = false;
  size_t start_ = 0;  // Of the token being read.
};

}  // namespace

absl::StatusOr<std::vector<Token>> Tokenize(absl::string_view script) {
  if (script.size() > kLongestScript) {
    return InvalidInput("A script may have %d MiB. Split this one up.", kLongestScript >> 20);
  }
  Lexer lexer(script);
  std::vector<Token> tokens;
  do {
    NES_ASSIGN_OR_RETURN(tokens.emplace_back(), lexer.Next());
  } while (tokens.back().kind != TokenKind::kEnd);
  return tokens;
}

}  // namespace nes::sql
