#include "nes-sql/syntax/queries/window_parser.h"

#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

#include "nes-common/time/duration.h"
#include "nes-sql/syntax/terms/term_parser.h"

namespace nes::sql {
namespace {

using Kind = WindowClause::Kind;

// Whether `keyword` comes next and begins a length, rather than being a column's name.
bool SeesLengthAfter(const TokenCursor& cursor, absl::string_view keyword) {
  return cursor.Sees(keyword) && cursor.Peek(1).kind != TokenKind::kSymbol;
}

// Up to two times, each followed by a comma, and then `keyword` with its length.
absl::Status ParseTimesAndSize(TokenCursor& cursor, absl::string_view keyword,
                               WindowClause& window) {
  while (!SeesLengthAfter(cursor, keyword)) {
    const bool is_term = window.times.empty() || cursor.Peek(1).kind == TokenKind::kSymbol;
    if (window.times.size() == 2 || !is_term) break;
    NES_ASSIGN_OR_RETURN(window.times.emplace_back(), ParseTerm(cursor));
    if (!cursor.Accept(","))
      return cursor.Unexpected(absl::StrCat("`, ", keyword, "` and a length"));
  }
  NES_RETURN_IF_ERROR(cursor.Expect(keyword));
  NES_ASSIGN_OR_RETURN(window.size, ParseLength(cursor));
  return absl::OkStatus();
}

absl::Status ParseFixedOption(TokenCursor& cursor, WindowClause& window) {
  if (window.kind == Kind::kTumbling && cursor.Sees("ADVANCE")) {
    return ErrorAt(cursor.Peek().location,
                   "A TUMBLING window advances by its size. Write SLIDING instead.");
  }
  if (!window.advance && window.kind == Kind::kSliding && cursor.Accept("ADVANCE")) {
    NES_RETURN_IF_ERROR(cursor.Expect("BY"));
    NES_ASSIGN_OR_RETURN(window.advance, ParseLength(cursor));
  } else if (!window.offset && cursor.Accept("OFFSET")) {
    NES_ASSIGN_OR_RETURN(window.offset, ParseLength(cursor));
  } else if (!window.zone && cursor.Accept("TIME")) {
    NES_RETURN_IF_ERROR(cursor.Expect("ZONE"));
    if (cursor.Peek().kind != TokenKind::kString)
      return cursor.Unexpected("a zone in quotes, such as 'Europe/Berlin'");
    const Token& zone = cursor.Take();
    window.zone = {.name = {zone.text}, .location = zone.location};
  } else {
    return cursor.Unexpected(window.kind == Kind::kSliding ? "`ADVANCE BY` or `OFFSET`, each once"
                                                           : "`OFFSET` or `TIME ZONE`, each once");
  }
  return absl::OkStatus();
}

absl::Status ParseFixed(TokenCursor& cursor, WindowClause& window) {
  NES_RETURN_IF_ERROR(ParseTimesAndSize(cursor, "SIZE", window));
  while (cursor.Accept(",")) NES_RETURN_IF_ERROR(ParseFixedOption(cursor, window));
  if (window.kind == Kind::kTumbling || window.advance) return absl::OkStatus();
  return cursor.Unexpected("`, ADVANCE BY` and a length");
}

absl::Status ParseThresholdOption(TokenCursor& cursor, WindowClause& window) {
  if (!window.size && cursor.Accept("FOR")) {
    NES_ASSIGN_OR_RETURN(window.size, ParseLength(cursor));
  } else if (!window.until && cursor.Accept("UNTIL")) {
    NES_ASSIGN_OR_RETURN(window.until, ParseTerm(cursor));
  } else if (!window.emits_on_open && cursor.Accept("EMIT")) {
    NES_RETURN_IF_ERROR(cursor.Expect("ON"));
    NES_RETURN_IF_ERROR(cursor.Expect("OPEN"));
    window.emits_on_open = true;
  } else {
    return cursor.Unexpected("`FOR`, `UNTIL` or `EMIT ON OPEN`, each once");
  }
  return absl::OkStatus();
}

bool SeesThresholdOption(TokenCursor& cursor, size_t ahead) {
  return cursor.Sees("FOR", ahead) || cursor.Sees("UNTIL", ahead) || cursor.Sees("EMIT", ahead);
}

absl::Status ParseThreshold(TokenCursor& cursor, WindowClause& window) {
  NES_ASSIGN_OR_RETURN(window.condition, ParseTerm(cursor));
  if (!SeesThresholdOption(cursor, 1) && cursor.Accept(",")) {
    window.times.push_back(*std::move(window.condition));
    NES_ASSIGN_OR_RETURN(window.condition, ParseTerm(cursor));
  }
  while (cursor.Accept(",") || SeesThresholdOption(cursor, 0))
    NES_RETURN_IF_ERROR(ParseThresholdOption(cursor, window));
  return absl::OkStatus();
}

absl::StatusOr<Kind> ParseKind(TokenCursor& cursor) {
  if (cursor.Accept("TUMBLING")) return Kind::kTumbling;
  if (cursor.Accept("SLIDING")) return Kind::kSliding;
  if (cursor.Accept("SESSION")) return Kind::kSession;
  if (cursor.Accept("THRESHOLD")) return Kind::kThreshold;
  return cursor.Unexpected("`TUMBLING`, `SLIDING`, `SESSION` or `THRESHOLD`");
}

}  // namespace

absl::StatusOr<Length> ParseLength(TokenCursor& cursor) {
  Length length{.location = cursor.Peek().location};
  cursor.Accept("INTERVAL");
  uint64_t count = 0;
  if (absl::SimpleAtoi(cursor.Peek().text, &count)) {
    cursor.Take();
    if (cursor.Peek().kind != TokenKind::kWord)
      return cursor.Unexpected("a unit, such as SEC, MIN, HOUR or ROWS");
    if (cursor.Accept("ROWS") || cursor.Accept("ROW")) {
      length.rows = count;
    } else {
      const Token& unit = cursor.Take();
      NES_ASSIGN_OR_RETURN(length.duration, At(unit.location, MakeDuration(count, unit.text)));
    }
  } else if (cursor.Peek().kind == TokenKind::kString) {
    const Token& text = cursor.Take();
    NES_ASSIGN_OR_RETURN(length.duration, At(text.location, ParseDuration(text.text)));
  } else {
    return cursor.Unexpected("a whole number and a unit, such as `10 SEC`");
  }
  length.location = cursor.Since(length.location);
  return length;
}

absl::StatusOr<WindowClause> ParseWindow(TokenCursor& cursor) {
  WindowClause window{.location = cursor.Peek().location};
  NES_ASSIGN_OR_RETURN(window.kind, ParseKind(cursor));
  NES_RETURN_IF_ERROR(cursor.Expect("("));
  if (window.kind == Kind::kThreshold) {
    NES_RETURN_IF_ERROR(ParseThreshold(cursor, window));
  } else if (window.kind == Kind::kSession) {
    NES_RETURN_IF_ERROR(ParseTimesAndSize(cursor, "GAP", window));
  } else {
    NES_RETURN_IF_ERROR(ParseFixed(cursor, window));
  }
  NES_RETURN_IF_ERROR(cursor.Expect(")"));
  window.location = cursor.Since(window.location);
  return window;
}

}  // namespace nes::sql
