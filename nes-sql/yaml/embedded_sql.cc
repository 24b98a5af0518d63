#include "nes-sql/yaml/embedded_sql.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

#include "nes-sql/syntax/lexer.h"
#include "nes-sql/syntax/parser.h"

namespace nes::sql {
namespace {

// Walks through a scalar as it is written, in step with its value. Blanks are no guide, since
// folding changes them.
class ScalarWalk {
 public:
  ScalarWalk(absl::string_view file, size_t begin) : file_(file), position_(begin) {
    while (Peek() == '&' || Peek() == '!') {  // An anchor or a tag.
      SkipTo(" \t\r\n");
      SkipBlanks();
    }
    if (Peek() == '|' || Peek() == '>') SkipTo("\n");
    if (Peek() == '"' || Peek() == '\'') quote_ = file_[position_++];
  }

  size_t position() const { return std::min(position_, file_.size()); }

  void SkipBlanks() {
    while (true) {
      if (absl::ascii_isspace(Peek())) {
        ++position_;
      } else if (AtEscape() && absl::StrContains("ntr \t\r\n", Peek(1))) {
        position_ += 2;
      } else {
        return;
      }
    }
  }

  // Passes the source of each character of `value`.
  void Pass(absl::string_view value) {
    for (const char character : value) {
      if (absl::ascii_isspace(character)) continue;
      SkipBlanks();
      if (AtEscape()) {
        position_ += EscapeLength();
      } else if (Peek() == character) {  // The later bytes of an escaped character have no source.
        position_ += quote_ == '\'' && character == '\'' ? 2 : 1;
      }
    }
  }

 private:
  char Peek(size_t ahead = 0) const {
    return position_ + ahead < file_.size() ? file_[position_ + ahead] : '\0';
  }

  bool AtEscape() const { return quote_ == '"' && Peek() == '\\'; }

  size_t EscapeLength() const {
    if (Peek(1) == 'x') return 4;
    if (Peek(1) == 'u') return 6;
    return Peek(1) == 'U' ? 10 : 2;
  }

  void SkipTo(absl::string_view characters) {
    position_ = std::min(file_.find_first_of(characters, position_), file_.size());
  }

  absl::string_view file_;
  size_t position_;
  char quote_ = '\0';
};

// Where `sql` has a comment that runs to the end of its line.
std::vector<Location> FindLineComments(absl::string_view sql) {
  std::vector<Location> comments;
  size_t position = 0;
  for (const Token& token : Tokenize(sql).value_or(std::vector<Token>())) {
    const size_t next = token.kind == TokenKind::kEnd ? sql.size() : token.location.begin;
    while (position < next) {
      const size_t begin = position++;
      if (absl::StartsWith(sql.substr(begin), "/*")) position = sql.find("*/", begin + 2) + 2;
      if (!absl::StartsWith(sql.substr(begin), "--")) continue;
      position = std::min(sql.find_first_of("\r\n", begin), sql.size());
      comments.push_back({begin, position});
    }
    position = token.location.end;
  }
  return comments;
}

// Where YAML folds lines into one, a comment would silently take the rest of the query with it.
absl::Status CheckComments(absl::string_view sql, absl::string_view file, size_t scalar) {
  ScalarWalk walk(file, scalar);
  size_t passed = 0;
  for (const Location& comment : FindLineComments(sql)) {
    walk.Pass(sql.substr(passed, comment.begin - passed));
    walk.SkipBlanks();
    const size_t begin = walk.position();
    walk.Pass(sql.substr(comment.begin, comment.end - comment.begin));
    passed = comment.end;
    if (absl::StrContains(file.substr(begin, walk.position() - begin), '\n')) {
      return ErrorAt({begin, walk.position()},
                     "YAML joins this query's lines, so the comment would hide those after it. "
                     "Put `|` before the query, or write /* ... */.");
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Statement>> EmbeddedSql::Parse(absl::string_view sql, size_t scalar) {
  if (text_.empty()) text_ = std::string(file_);
  text_ += '\n';  // So that the end of one piece is not the beginning of the next.
  pieces_.push_back({.begin = text_.size(), .scalar = scalar});
  absl::StrAppend(&text_, sql);
  NES_RETURN_IF_ERROR(CheckComments(sql, file_, scalar));
  return sql::Parse(text_, pieces_.back().begin);
}

Location EmbeddedSql::InFile(Location location) const {
  const auto after = std::ranges::upper_bound(pieces_, location.begin, {}, &Piece::begin);
  if (after == pieces_.begin()) return location;
  const Piece& piece = *(after - 1);
  const absl::string_view text = text_;
  ScalarWalk walk(file_, piece.scalar);
  walk.Pass(text.substr(piece.begin, location.begin - piece.begin));
  if (location.end > location.begin) walk.SkipBlanks();
  const size_t begin = walk.position();
  walk.Pass(text.substr(location.begin, location.end - location.begin));
  return {begin, walk.position()};
}

}  // namespace nes::sql
