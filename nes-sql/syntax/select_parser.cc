#include "nes-sql/syntax/select_parser.h"

#include <iterator>
#include <utility>

#include "absl/strings/numbers.h"

#include "nes-common/time/duration.h"
#include "nes-sql/syntax/setting_parser.h"
#include "nes-sql/syntax/term_parser.h"

namespace nes::sql {
namespace {

absl::StatusOr<SelectItem> ParseItem(TokenCursor& cursor) {
  SelectItem item{.location = cursor.Peek().location};
  if (cursor.Accept("*")) return item;
  NES_ASSIGN_OR_RETURN(item.term, ParseTerm(cursor));
  item.text = std::string(cursor.TextOf(cursor.Since(item.location)));
  NES_ASSIGN_OR_RETURN(item.alias, cursor.AcceptAlias());
  item.location = cursor.Since(item.location);
  return item;
}

absl::StatusOr<Relation> ParseRelation(TokenCursor& cursor) {
  Relation relation;
  if (cursor.Accept("(")) {
    NES_ASSIGN_OR_RETURN(relation.content, ParseSelects(cursor));
    NES_RETURN_IF_ERROR(cursor.Expect(")"));
  } else if (cursor.Peek().kind == TokenKind::kString || cursor.Sees("(", 1)) {
    return ErrorAt(cursor.Peek().location,
                   "This version reads only sources that were declared with CREATE LOGICAL SOURCE "
                   "and CREATE PHYSICAL SOURCE. Declare one, and name it here.");
  } else {
    NES_ASSIGN_OR_RETURN(relation.content, cursor.ExpectName("a source"));
  }
  NES_ASSIGN_OR_RETURN(relation.alias, cursor.AcceptAlias());
  if (cursor.Sees(",")) {
    return ErrorAt(cursor.Peek().location,
                   "This version has no joins. Name one source after FROM.");
  }
  return relation;
}

// Whether `(a, b)` comes next, rather than a term that starts with a parenthesis.
bool SeesParenthesizedList(const TokenCursor& cursor) {
  if (!cursor.Sees("(")) return false;
  size_t depth = 1;
  for (size_t ahead = 1; depth > 0 && cursor.Peek(ahead).kind != TokenKind::kEnd; ++ahead) {
    if (cursor.Sees("(", ahead)) ++depth;
    if (cursor.Sees(")", ahead)) --depth;
    if (cursor.Sees(",", ahead) && depth == 1) return true;
  }
  return false;
}

absl::Status AcceptGroupBy(TokenCursor& cursor, Select& select) {
  if (!select.group_by.empty() || !cursor.Accept("GROUP")) return absl::OkStatus();
  NES_RETURN_IF_ERROR(cursor.Expect("BY"));
  NES_ASSIGN_OR_RETURN(select.group_by, SeesParenthesizedList(cursor)
                                            ? ParseParenthesized(cursor, ParseTerm)
                                            : ParseList(cursor, ParseTerm));
  return absl::OkStatus();
}

// 10 SEC, INTERVAL 10 SEC or INTERVAL '10' SEC.
absl::StatusOr<absl::Duration> ParseLength(TokenCursor& cursor) {
  cursor.Accept("INTERVAL");
  uint64_t count = 0;
  if (!absl::SimpleAtoi(cursor.Peek().text, &count)) {
    return cursor.Unexpected("a whole number and a unit, such as `10 SEC`");
  }
  cursor.Take();
  if (cursor.Peek().kind != TokenKind::kWord || cursor.Sees("ROWS")) {
    return cursor.Unexpected("a unit, such as SEC, MIN or HOUR");
  }
  const Token& unit = cursor.Take();
  return At(unit.location, MakeDuration(count, unit.text));
}

absl::StatusOr<WindowClause> ParseWindow(TokenCursor& cursor) {
  NES_RETURN_IF_ERROR(cursor.Expect("TUMBLING"));
  NES_RETURN_IF_ERROR(cursor.Expect("("));
  if (cursor.Sees("SIZE") && cursor.Peek(1).kind == TokenKind::kInteger) {
    return ErrorAt(cursor.Peek().location,
                   "Name the column that holds the time first: TUMBLING(ts, SIZE 10 SEC).");
  }
  WindowClause window;
  NES_ASSIGN_OR_RETURN(window.time, ParseTerm(cursor));
  NES_RETURN_IF_ERROR(cursor.Expect(","));
  NES_RETURN_IF_ERROR(cursor.Expect("SIZE"));
  const Location start = cursor.Peek().location;
  NES_ASSIGN_OR_RETURN(window.size, ParseLength(cursor));
  window.size_location = cursor.Since(start);
  NES_RETURN_IF_ERROR(cursor.Expect(")"));
  return window;
}

absl::Status RefuseMisplacedClause(const TokenCursor& cursor) {
  for (const absl::string_view keyword : {"WHERE", "GROUP", "WINDOW", "HAVING"}) {
    if (cursor.Sees(keyword)) {
      return ErrorAt(cursor.Peek().location,
                     "This clause is out of place. Each comes once, in the order WHERE, GROUP BY, "
                     "WINDOW, HAVING.");
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Select> ParseSelect(TokenCursor& cursor) {
  Select select{.location = cursor.Peek().location};
  NES_RETURN_IF_ERROR(cursor.Expect("SELECT"));
  NES_ASSIGN_OR_RETURN(select.items, ParseList(cursor, ParseItem));
  if (!cursor.Accept("FROM")) return cursor.Unexpected("`,` or `FROM`");
  NES_ASSIGN_OR_RETURN(select.from, ParseRelation(cursor));
  if (cursor.Accept("WHERE")) {
    NES_ASSIGN_OR_RETURN(select.where, ParseTerm(cursor));
  }
  NES_RETURN_IF_ERROR(AcceptGroupBy(cursor, select));
  if (cursor.Accept("WINDOW")) {
    NES_ASSIGN_OR_RETURN(select.window, ParseWindow(cursor));
  }
  NES_RETURN_IF_ERROR(AcceptGroupBy(cursor, select));
  if (cursor.Accept("HAVING")) {
    NES_ASSIGN_OR_RETURN(select.having, ParseTerm(cursor));
  }
  NES_RETURN_IF_ERROR(RefuseMisplacedClause(cursor));
  return select;
}

}  // namespace

absl::StatusOr<Selects> ParseSelects(TokenCursor& cursor) {
  const TokenCursor::Nesting nesting(cursor);
  NES_RETURN_IF_ERROR(nesting.Check());
  Selects selects;
  while (true) {
    if (cursor.Accept("(")) {
      NES_ASSIGN_OR_RETURN(Selects inner, ParseSelects(cursor));
      NES_RETURN_IF_ERROR(cursor.Expect(")"));
      std::ranges::move(inner, std::back_inserter(selects));
    } else {
      NES_ASSIGN_OR_RETURN(selects.emplace_back(), ParseSelect(cursor));
    }
    if (!cursor.Accept("UNION")) return selects;
    cursor.Accept("ALL");  // UNION keeps duplicates either way.
  }
}

bool SeesQuery(const TokenCursor& cursor) { return cursor.Sees("SELECT") || cursor.Sees("("); }

absl::StatusOr<Query> ParseQuery(TokenCursor& cursor) {
  Query query;
  NES_ASSIGN_OR_RETURN(query.selects, ParseSelects(cursor));
  if (cursor.Accept("INTO")) {
    NES_ASSIGN_OR_RETURN(const Identifier name,
                         cursor.ExpectName("a sink, such as File(file_path = 'out.csv')"));
    query.into = name;
    if (cursor.Sees("(")) {
      NES_ASSIGN_OR_RETURN(auto settings, ParseSettings(cursor));
      query.into = ConnectorClause{.type = name, .settings = std::move(settings)};
    }
  }
  NES_ASSIGN_OR_RETURN(query.settings, AcceptSettings(cursor));
  return query;
}

}  // namespace nes::sql
