#include "nebuli/shell/editing/candidates.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

#include "nebuli/shell/input/splitter.h"
#include "nes-plan/connector.h"
#include "nes-sql/binder/binder.h"

namespace nes {
namespace {

using Words = std::vector<std::string>;
using TokenList = absl::Span<const std::string>;

constexpr const char* kQueryKeywords =
    "ADVANCE BY,ALL,AND,AS,ASC,ASOF,BETWEEN,CASE,CAST,DEFINE,DESC,DISTINCT,ELSE,EMIT ON OPEN,END,"
    "FALSE,FOR,FROM,FULL,GAP,GROUP BY,HAVING,IGNORE NULLS,ILIKE,IN,INNER,INTERVAL,INTO,IS,JOIN,LAG,"
    "LEFT,LIKE,LIMIT,MATCH_RECOGNIZE,MEASURES,NOT,NULL,OFFSET,ON,OR,ORDER BY,OUTER,OVER,"
    "PARTITION BY,PATTERN,RIGHT,ROWS,SELECT,SET,SIZE,THEN,TIME ZONE,TRUE,TRY_CAST,UNION,UNTIL,WHEN,"
    "WHERE,WINDOW,WITHIN,DAYS,HOURS,MINUTES,SECONDS";

void Add(const Words& words, absl::string_view suffix, Words& target) {
  for (const std::string& word : words) target.push_back(absl::StrCat(word, suffix));
}

Candidates Keywords(absl::string_view list, absl::string_view suffix = " ") {
  Candidates candidates;
  Add(absl::StrSplit(list, ','), suffix, candidates.keywords);
  return candidates;
}

Candidates Names(const Words& names, absl::string_view suffix = " ") {
  Candidates candidates;
  Add(names, suffix, candidates.names);
  return candidates;
}

bool Has(TokenList tokens, absl::string_view word) {
  return std::ranges::find(tokens, word) != tokens.end();
}

Words ConnectorNames(Direction direction) {
  Words names;
  for (const Declaration* type : DeclaredConnectors(direction)) names.push_back(type->name);
  return names;
}

Candidates Sources(const Vocabulary& vocabulary) {
  Words names;
  for (const auto& [name, columns] : vocabulary.sources) names.push_back(name);
  return Names(names);
}

Direction DirectionOf(TokenList before) {
  const bool is_sink = Has(before, "INTO") ||
                       (before[0] == "CREATE" && !Has(before, "PHYSICAL") && !Has(before, "TABLE"));
  return is_sink ? Direction::kSink : Direction::kSource;
}

// Of the list whose opening parenthesis follows `head`. Empty if it is no list of options.
std::vector<OptionDeclaration> OptionsAfter(TokenList head) {
  if (head.empty()) return {};
  const bool is_set = head.back() == "SET";
  if (is_set && head[0] != "CREATE") return sql::QueryOptions({});
  if (is_set && !Has(head, "TYPE")) return sql::WorkerOptions();
  if (is_set) head.remove_suffix(1);
  const Direction direction = DirectionOf(head);
  const absl::StatusOr<const Declaration*> connector = GetConnector(direction, head.back());
  if (!connector.ok()) return {};
  std::vector<OptionDeclaration> options;
  for (const Declaration* format : DeclaredFormats(direction)) {
    std::ranges::move(AllOptions(direction, **connector, *format), std::back_inserter(options));
  }
  return options;
}

std::optional<Candidates> OptionNames(TokenList before) {
  if (before.back() != "(" && before.back() != ",") return std::nullopt;
  int depth = 0;
  size_t open = before.size();
  while (open > 0 && depth >= 0) {
    --open;
    if (before[open] == ")") ++depth;
    if (before[open] == "(") --depth;
  }
  Words names;
  for (const auto& option : OptionsAfter(before.first(open))) names.push_back(option.name);
  if (names.empty()) return std::nullopt;
  return Names(names, " = ");
}

Candidates InShowOrDrop(TokenList before, const Vocabulary& vocabulary) {
  const bool shows = before[0] == "SHOW";
  if (before.size() == 1) {
    return Keywords(
        shows ? "QUERIES,LOGICAL SOURCES,PHYSICAL "
                "SOURCES,TABLES,STREAMS,SINKS,WORKERS,FUNCTIONS,MODELS,ENGINES"
              : "QUERY,LOGICAL SOURCE,PHYSICAL SOURCE,TABLE,STREAM,SINK,WORKER,MODEL,ENGINE");
  }
  const std::string& last = before.back();
  if (last == "LOGICAL" || last == "PHYSICAL") return Keywords(shows ? "SOURCES" : "SOURCE");
  if (last == "FORMAT") return Keywords("TEXT,JSON");
  if (last == "FOR") return Sources(vocabulary);
  if (shows) return Keywords(before[1] == "PHYSICAL" ? "FOR,WHERE,FORMAT" : "WHERE,FORMAT");
  Candidates candidates;
  if (before[1] == "LOGICAL" || before[1] == "STREAM") candidates = Sources(vocabulary);
  if (before[1] == "TABLE") candidates = Names(vocabulary.tables);
  if (before[1] == "SINK") candidates = Names(vocabulary.sinks);
  if (before[1] == "QUERY") candidates = Names(vocabulary.queries);
  if (before[1] == "WORKER") candidates = Names(vocabulary.workers);
  candidates.keywords = Keywords("IF EXISTS,WHERE").keywords;
  return candidates;
}

Candidates InCreate(TokenList before, const Vocabulary& vocabulary) {
  const std::string& last = before.back();
  if (last == "CREATE")
    return Keywords(
        "LOGICAL SOURCE,PHYSICAL SOURCE FOR,TABLE,STREAM,SINK,MODEL,ENGINE,WORKER,OR REPLACE");
  if (last == "REPLACE") return Keywords("LOGICAL SOURCE,TABLE,STREAM,SINK,MODEL,ENGINE,WORKER");
  if (last == "LOGICAL" || last == "PHYSICAL") return Keywords("SOURCE");
  if (last == "FOR") return Sources(vocabulary);
  const bool is_in_list = std::ranges::count(before, "(") > std::ranges::count(before, ")");
  if (is_in_list) {
    Candidates candidates = Keywords("NOT NULL,NULL,TRUE,FALSE", "");
    Add(TypeNames(), "", candidates.keywords);
    return candidates;
  }
  if (last == "TYPE") return Names(ConnectorNames(DirectionOf(before)));
  Candidates candidates = Keywords("FOR,TYPE,IF NOT EXISTS");
  candidates.keywords.emplace_back("SET(");
  return candidates;
}

// Those of the sources that the statement names, or else of all.
Words Columns(TokenList before, TokenList after, const Vocabulary& vocabulary) {
  Words named;
  Words all;
  for (const auto& [source, columns] : vocabulary.sources) {
    const std::string token = absl::AsciiStrToUpper(absl::StrReplaceAll(source, {{"\"", ""}}));
    Add(columns, "", Has(before, token) || Has(after, token) ? named : all);
  }
  return named.empty() ? all : named;
}

Candidates InQuery(TokenList before, TokenList after, const Vocabulary& vocabulary) {
  const std::string& last = before.back();
  if (last == "FROM" || last == "JOIN") return Sources(vocabulary);
  if (last == "WINDOW") return Keywords("TUMBLING,SLIDING,SESSION,THRESHOLD", "(");
  if (last == "INTO") {
    Candidates candidates = Names(vocabulary.sinks, "");
    Add(vocabulary.tables, "", candidates.names);
    Add(ConnectorNames(Direction::kSink), "(", candidates.names);
    return candidates;
  }
  Candidates candidates = Names(Columns(before, after, vocabulary), "");
  if (last == ".") return candidates;
  if (last == "AS") {
    Add(TypeNames(), "", candidates.keywords);
  } else {
    candidates.keywords = Keywords(kQueryKeywords).keywords;
    Add(vocabulary.functions, "(", candidates.keywords);
  }
  return candidates;
}

}  // namespace

Candidates FindCandidates(TokenList before, TokenList after, const Vocabulary& vocabulary) {
  if (before.empty()) {
    Candidates candidates =
        Keywords("SELECT,WITH,PATTERN,CREATE,INSERT INTO,SHOW,DESCRIBE,DROP,EXPLAIN");
    Add(CommandNames(), " ", candidates.names);
    return candidates;
  }
  const std::string& first = before[0];
  if (first == "STATUS" || first == "STOP" || first == "TAIL") return Names(vocabulary.queries, "");
  if (first == "SHOW" || first == "DROP") return InShowOrDrop(before, vocabulary);
  if (std::optional<Candidates> options = OptionNames(before)) return *std::move(options);
  return first == "CREATE" ? InCreate(before, vocabulary) : InQuery(before, after, vocabulary);
}

}  // namespace nes
