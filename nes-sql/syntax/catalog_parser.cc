#include "nes-sql/syntax/catalog_parser.h"

#include <utility>

#include "nes-sql/syntax/terms/literal_parser.h"

namespace nes::sql {
namespace {

absl::StatusOr<Subject> ParseShowSubject(TokenCursor& cursor) {
  if (cursor.Accept("QUERIES")) return Subject::kQuery;
  if (cursor.Accept("SINKS")) return Subject::kSink;
  if (cursor.Accept("TABLES")) return Subject::kTable;
  if (cursor.Accept("STREAMS")) return Subject::kStream;
  if (cursor.Accept("ENGINES")) return Subject::kEngine;
  if (cursor.Accept("MODELS")) return Subject::kModel;
  if (cursor.Accept("WORKERS")) return Subject::kWorker;
  if (cursor.Accept("FUNCTIONS")) return Subject::kFunction;
  if (cursor.Accept("SOURCES")) return Subject::kLogicalSource;
  const bool is_logical = cursor.Accept("LOGICAL");
  if (!is_logical && !cursor.Accept("PHYSICAL")) {
    return cursor.Unexpected(
        "`QUERIES`, `LOGICAL SOURCES`, `PHYSICAL SOURCES`, `SINKS`, `TABLES`, `STREAMS`, "
        "`ENGINES`, `WORKERS`, `FUNCTIONS` or `MODELS`");
  }
  NES_RETURN_IF_ERROR(cursor.Expect("SOURCES"));
  return is_logical ? Subject::kLogicalSource : Subject::kPhysicalSource;
}

absl::StatusOr<Subject> ParseDropSubject(TokenCursor& cursor) {
  if (cursor.Accept("QUERY")) return Subject::kQuery;
  if (cursor.Accept("SINK")) return Subject::kSink;
  if (cursor.Accept("TABLE")) return Subject::kTable;
  if (cursor.Accept("STREAM")) return Subject::kStream;
  if (cursor.Accept("ENGINE")) return Subject::kEngine;
  if (cursor.Accept("MODEL")) return Subject::kModel;
  if (cursor.Accept("WORKER")) return Subject::kWorker;
  const bool is_logical = cursor.Accept("LOGICAL");
  if (!is_logical && !cursor.Accept("PHYSICAL")) {
    return cursor.Unexpected(
        "`QUERY`, `LOGICAL SOURCE`, `PHYSICAL SOURCE`, `SINK`, `TABLE`, `STREAM`, `ENGINE`, "
        "`WORKER` or "
        "`MODEL`");
  }
  NES_RETURN_IF_ERROR(cursor.Expect("SOURCE"));
  return is_logical ? Subject::kLogicalSource : Subject::kPhysicalSource;
}

// A name, or a constant that stands for a name or an id.
absl::StatusOr<Identifier> ParseValue(TokenCursor& cursor, absl::string_view what) {
  if (!SeesLiteral(cursor)) return cursor.ExpectName(what);
  NES_ASSIGN_OR_RETURN(const Term literal, ParseLiteral(cursor));
  const Constant& value = literal.value;
  if (value.is_null) return ErrorAt(literal.location, "Expected %s, but found NULL.", what);
  return Identifier{.name = {value.type == Type::kText ? value.text : value.ToString()},
                    .location = literal.location};
}

absl::StatusOr<Identifier> ParseEquals(TokenCursor& cursor) {
  if (!cursor.Accept("==")) NES_RETURN_IF_ERROR(cursor.Expect("="));
  return ParseValue(cursor, "a number, or text in single quotes");
}

absl::StatusOr<Show::Condition> ParseCondition(TokenCursor& cursor) {
  NES_ASSIGN_OR_RETURN(Identifier column, cursor.ExpectName("a column, as in `name = 'pump'`"));
  NES_ASSIGN_OR_RETURN(const Identifier value, ParseEquals(cursor));
  return Show::Condition{.column = std::move(column), .value = value.name.spelling};
}

absl::StatusOr<Show::Format> ParseFormat(TokenCursor& cursor) {
  if (!cursor.Accept("FORMAT")) return Show::Format::kAny;
  if (cursor.Accept("TEXT")) return Show::Format::kText;
  if (cursor.Accept("JSON")) return Show::Format::kJson;
  return cursor.Unexpected("`TEXT` or `JSON`");
}

absl::Status ExpectKey(TokenCursor& cursor, Subject subject) {
  if (subject == Subject::kPhysicalSource) return cursor.Expect("ID");
  if (subject == Subject::kQuery && cursor.Accept("ID")) return absl::OkStatus();
  if (subject == Subject::kWorker && cursor.Accept("HOST")) return absl::OkStatus();
  return cursor.Expect("NAME");
}

}  // namespace

absl::StatusOr<Show> ParseShow(TokenCursor& cursor) {
  Show show{.location = cursor.Peek().location};
  NES_ASSIGN_OR_RETURN(show.subject, ParseShowSubject(cursor));
  if (show.subject == Subject::kPhysicalSource && cursor.Accept("FOR")) {
    NES_ASSIGN_OR_RETURN(show.logical_source, ParseValue(cursor, "a logical source"));
  }
  for (bool more = cursor.Accept("WHERE"); more; more = cursor.Accept("AND")) {
    NES_ASSIGN_OR_RETURN(show.conditions.emplace_back(), ParseCondition(cursor));
  }
  NES_ASSIGN_OR_RETURN(show.format, ParseFormat(cursor));
  return show;
}

absl::StatusOr<Drop> ParseDrop(TokenCursor& cursor) {
  Drop drop{};
  NES_ASSIGN_OR_RETURN(drop.subject, ParseDropSubject(cursor));
  drop.if_exists = cursor.Sees("EXISTS", 1) && cursor.Accept("IF");
  if (drop.if_exists) cursor.Take();
  if (cursor.Accept("WHERE")) {
    NES_RETURN_IF_ERROR(ExpectKey(cursor, drop.subject));
    NES_ASSIGN_OR_RETURN(drop.target, ParseEquals(cursor));
  } else {
    const bool has_id = drop.subject == Subject::kPhysicalSource;
    NES_ASSIGN_OR_RETURN(drop.target, ParseValue(cursor, has_id ? "its id" : "its name"));
  }
  return drop;
}

}  // namespace nes::sql
