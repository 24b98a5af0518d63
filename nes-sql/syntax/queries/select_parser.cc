#include "nes-sql/syntax/queries/select_parser.h"

#include <memory>
#include <utility>

#include "absl/strings/numbers.h"

#include "nes-sql/syntax/queries/relation_parser.h"
#include "nes-sql/syntax/queries/window_parser.h"
#include "nes-sql/syntax/setting_parser.h"
#include "nes-sql/syntax/signals/pattern_parser.h"
#include "nes-sql/syntax/terms/term_parser.h"

namespace nes::sql {
namespace {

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

absl::Status RefuseMisplacedClause(const TokenCursor& cursor) {
  for (const absl::string_view keyword : {"WHERE", "GROUP", "WINDOW", "HAVING", "ORDER", "LIMIT"}) {
    if (cursor.Sees(keyword)) {
      return ErrorAt(cursor.Peek().location,
                     "This clause is out of place. Each comes once, in the order WHERE, GROUP BY, "
                     "WINDOW, HAVING, ORDER BY, LIMIT.");
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Select> ParseSelect(TokenCursor& cursor) {
  Select select{.location = cursor.Peek().location};
  NES_RETURN_IF_ERROR(cursor.Expect("SELECT"));
  select.is_distinct = cursor.Accept("DISTINCT");
  if (select.is_distinct && cursor.Sees("ON") && cursor.Sees("(", 1)) {
    return ErrorAt(cursor.Peek().location,
                   "There is no DISTINCT ON. Use GROUP BY, with FIRST(x) or LAST(x).");
  }
  NES_ASSIGN_OR_RETURN(select.items, ParseList(cursor, ParseSelectItem));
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
  return select;
}

absl::StatusOr<std::shared_ptr<const Block>> ParseSubquery(TokenCursor& cursor) {
  NES_RETURN_IF_ERROR(cursor.Expect("("));
  NES_ASSIGN_OR_RETURN(Block block, ParseBlock(cursor));
  NES_RETURN_IF_ERROR(cursor.Expect(")"));
  return std::make_shared<const Block>(std::move(block));
}

absl::StatusOr<NamedBlock> ParseNamedBlock(TokenCursor& cursor) {
  NamedBlock named;
  if (cursor.Sees("RECURSIVE") && cursor.SeesName(1)) {
    return ErrorAt(cursor.Peek().location,
                   "A query cannot read its own output. Leave out RECURSIVE.");
  }
  NES_ASSIGN_OR_RETURN(named.name, cursor.ExpectName("a name for the subquery"));
  NES_RETURN_IF_ERROR(cursor.Expect("AS"));
  NES_ASSIGN_OR_RETURN(named.block, ParseSubquery(cursor));
  return named;
}

absl::Status ParseUnionKind(TokenCursor& cursor) {
  if (cursor.Accept("ALL") || !cursor.Sees("DISTINCT")) return absl::OkStatus();
  return ErrorAt(
      cursor.Peek().location,
      "UNION keeps duplicates. To remove them, write SELECT DISTINCT * FROM (... UNION ...).");
}

absl::StatusOr<OrderKey> ParseOrderKey(TokenCursor& cursor) {
  OrderKey key;
  NES_ASSIGN_OR_RETURN(key.term, ParseTerm(cursor));
  key.descends = !cursor.Accept("ASC") && cursor.Accept("DESC");
  if (!cursor.Accept("NULLS")) return key;
  key.has_nulls_first = cursor.Accept("FIRST");
  if (!key.has_nulls_first && !cursor.Accept("LAST")) return cursor.Unexpected("`FIRST` or `LAST`");
  return key;
}

absl::StatusOr<uint64_t> ParseRowCount(TokenCursor& cursor) {
  int64_t count = 0;
  if (cursor.Peek().kind != TokenKind::kInteger || !absl::SimpleAtoi(cursor.Peek().text, &count)) {
    return cursor.Unexpected("a number of rows");
  }
  cursor.Take();
  return count;
}

absl::StatusOr<Ordering> ParseOrdering(TokenCursor& cursor) {
  Ordering ordering{.location = cursor.Peek().location};
  if (cursor.Accept("ORDER")) {
    NES_RETURN_IF_ERROR(cursor.Expect("BY"));
    NES_ASSIGN_OR_RETURN(ordering.keys, ParseList(cursor, ParseOrderKey));
  }
  if (cursor.Accept("LIMIT")) {
    NES_ASSIGN_OR_RETURN(ordering.limit, ParseRowCount(cursor));
  }
  if (cursor.Accept("OFFSET")) {
    NES_ASSIGN_OR_RETURN(ordering.offset, ParseRowCount(cursor));
  }
  return ordering;
}

}  // namespace

absl::StatusOr<Block> ParseBlock(TokenCursor& cursor) {
  const TokenCursor::Nesting nesting(cursor);
  NES_RETURN_IF_ERROR(nesting.Check());
  Block block{.location = cursor.Peek().location};
  if (cursor.Accept("WITH")) {
    NES_ASSIGN_OR_RETURN(block.with, ParseList(cursor, ParseNamedBlock));
  }
  do {
    if (!block.branches.empty()) NES_RETURN_IF_ERROR(ParseUnionKind(cursor));
    if (cursor.Sees("(")) {
      NES_ASSIGN_OR_RETURN(block.branches.emplace_back(), ParseSubquery(cursor));
    } else {
      NES_ASSIGN_OR_RETURN(block.branches.emplace_back(), cursor.Sees("PATTERN")
                                                              ? ParsePatternQuery(cursor)
                                                              : ParseSelect(cursor));
    }
  } while (cursor.Accept("UNION"));
  NES_ASSIGN_OR_RETURN(block.ordering, ParseOrdering(cursor));
  NES_RETURN_IF_ERROR(RefuseMisplacedClause(cursor));
  return block;
}

absl::StatusOr<SelectItem> ParseSelectItem(TokenCursor& cursor) {
  SelectItem item{.location = cursor.Peek().location};
  if (cursor.Sees(".", 1) && cursor.Sees("*", 2)) {
    NES_ASSIGN_OR_RETURN(item.qualifier, cursor.ExpectName("a source"));
    cursor.Take();
  }
  if (cursor.Accept("*")) return item;
  NES_ASSIGN_OR_RETURN(item.term, ParseTerm(cursor));
  item.text = std::string(cursor.TextOf(cursor.Since(item.location)));
  NES_ASSIGN_OR_RETURN(item.alias, cursor.AcceptAlias());
  item.location = cursor.Since(item.location);
  return item;
}

bool SeesQuery(const TokenCursor& cursor) {
  return cursor.Sees("SELECT") || cursor.Sees("WITH") || cursor.Sees("PATTERN") || cursor.Sees("(");
}

absl::StatusOr<Query> ParseQuery(TokenCursor& cursor) {
  Query query;
  NES_ASSIGN_OR_RETURN(query.block, ParseBlock(cursor));
  if (cursor.Accept("INTO")) {
    NES_ASSIGN_OR_RETURN(const Identifier name,
                         cursor.ExpectName("a sink, such as File(file_path = 'out.csv')"));
    query.into = name;
    if (cursor.Sees("(")) {
      NES_ASSIGN_OR_RETURN(auto settings, ParseSettings(cursor));
      query.into = ConnectorClause{.type = name, .settings = std::move(settings)};
    }
  }
  if (cursor.Sees(",")) {
    return ErrorAt(cursor.Peek().location,
                   "A query has one sink. Write the query again for another.");
  }
  NES_ASSIGN_OR_RETURN(query.settings, AcceptSettings(cursor));
  return query;
}

}  // namespace nes::sql
