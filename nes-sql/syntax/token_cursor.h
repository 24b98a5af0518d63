#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "nes-sql/syntax/lexer.h"
#include "nes-sql/tree/term.h"

namespace nes::sql {

// The parser's place in a script. It remembers which keywords were tried there, so that a syntax
// error can say what would have fitted. "Text" below is a keyword in upper case, or a symbol.
class TokenCursor {
 public:
  // Counts one level of the parser's recursion while it lives.
  class Nesting {
   public:
    explicit Nesting(TokenCursor& cursor) : cursor_(cursor) { ++cursor_.depth_; }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --cursor_.depth_; }

    // Fails before the stack would overflow.
    absl::Status Check() const;

   private:
    TokenCursor& cursor_;
  };

  // `script` must outlive the cursor.
  TokenCursor(absl::string_view script, std::vector<Token> tokens)
      : script_(script), tokens_(std::move(tokens)) {}

  const Token& Peek(size_t ahead = 0) const;
  const Token& Take();

  bool Sees(absl::string_view text, size_t ahead = 0) const;
  bool SeesName(size_t ahead = 0) const;
  // Whether a keyword of a feature that this version lacks comes next.
  bool SeesUnsupported() const;

  // Takes the next token if it is `text`.
  bool Accept(absl::string_view text);
  absl::Status Expect(absl::string_view text);

  // `what` describes the name, as in "a column name".
  absl::StatusOr<Identifier> ExpectName(absl::string_view what);
  // Like ExpectName, but reserved words will do too.
  absl::StatusOr<Identifier> ExpectAnyName(absl::string_view what);
  // `[AS] name`, if it follows.
  absl::StatusOr<std::optional<Identifier>> AcceptAlias();

  // From `start` to the end of the last token taken.
  Location Since(Location start) const;
  absl::string_view TextOf(Location location) const;

  // The error for a next token that is not `expected`.
  absl::Status Unexpected(absl::string_view expected) const;

 private:
  std::optional<absl::Status> MisspelledKeyword() const;

  absl::string_view script_;
  std::vector<Token> tokens_;
  size_t position_ = 0;
  size_t depth_ = 0;
  std::vector<std::string> tried_;  // At this position.
  bool after_bare_alias_ = false;   // The last token was an alias without AS.
};

// Parses `item [, item]...`.
template <typename Item>
absl::StatusOr<std::vector<Item>> ParseList(TokenCursor& cursor,
                                            absl::StatusOr<Item> (*parse)(TokenCursor&)) {
  std::vector<Item> items;
  do {
    NES_ASSIGN_OR_RETURN(Item item, parse(cursor));
    items.push_back(std::move(item));
  } while (cursor.Accept(","));
  return items;
}

// Parses `( [item [, item]...] )`.
template <typename Item>
absl::StatusOr<std::vector<Item>> ParseParenthesized(TokenCursor& cursor,
                                                     absl::StatusOr<Item> (*parse)(TokenCursor&)) {
  NES_RETURN_IF_ERROR(cursor.Expect("("));
  if (cursor.Accept(")")) return std::vector<Item>();
  NES_ASSIGN_OR_RETURN(std::vector<Item> items, ParseList(cursor, parse));
  if (!cursor.Accept(")")) return cursor.Unexpected("`,` or `)`");
  return items;
}

}  // namespace nes::sql
