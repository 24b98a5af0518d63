#include "nebuli/shell/command.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"

#include "nebuli/commands.h"
#include "nebuli/script_reader.h"
#include "nebuli/shell/input/splitter.h"
#include "nes-common/status.h"
#include "nes-common/suggestion.h"

namespace nes {
namespace {

using Words = std::vector<std::string>;

constexpr absl::string_view kHelp = R"(Statements end with ; and may span lines.
  CREATE LOGICAL SOURCE cars(ts TIMESTAMP, speed INT32);
  CREATE PHYSICAL SOURCE FOR cars TYPE File SET(file_path = 'cars.csv');
  SELECT * FROM cars WHERE speed > 60;             shows its rows as they come
  SELECT ... INTO File(file_path = 'out.csv');     runs in the background
  DESCRIBE 'readings.csv';                         shows a file's columns
  EXPLAIN SELECT ...;                              shows its plans
  SHOW QUERIES | LOGICAL SOURCES | PHYSICAL SOURCES | TABLES | SINKS | WORKERS | FUNCTIONS;
  DROP QUERY | LOGICAL SOURCE | PHYSICAL SOURCE | TABLE | SINK | WORKER name;

Commands end with the line.
  status [NAME]   list the queries, or show one in detail
  tail NAME       follow a background query's rows
  stop NAME       end a query
  topology        list the workers
  move NAME       place a query anew; takes --placement MODE and --off WORKER
  drain WORKER    take all work off a worker; takes --undo
  retire WORKER   give up on a dead worker; takes --dry-run
  run FILE...     submit scripts in SQL or YAML
  quit, exit      leave, as does Ctrl-D

Tab completes, Up and Ctrl-R recall, and Ctrl-C stops a query or clears the input.
)";

// Quotes around a word keep its blanks, and are removed.
Words SplitWords(absl::string_view text) {
  Words words;
  while (!(text = absl::StripLeadingAsciiWhitespace(text)).empty() && text.substr(0, 3) != "-- ") {
    const bool is_quoted = text[0] == '\'' || text[0] == '"';
    const size_t end = is_quoted ? text.find(text[0], 1) : text.find_first_of(" \t\r");
    words.emplace_back(text.substr(0, end).substr(is_quoted ? 1 : 0));
    text.remove_prefix(end == absl::string_view::npos ? text.size() : end + 1);
  }
  return words;
}

// Other shells have taught people `\q`, `.help` and `?`.
std::string Normalize(const std::string& word) {
  const size_t begin = std::min(word.find_first_not_of("\\.:"), word.size());
  std::string name = absl::AsciiStrToLower(word.substr(begin));
  if (name == "q" || name == "exit") return "quit";
  return name == "?" || name == "h" ? "help" : name;
}

absl::Status RunFiles(const Words& files, Session& session) {
  if (files.empty() || std::ranges::count(files, "-") > 0) {
    return InvalidInput("Name a file of SQL or YAML: run FILE.");
  }
  NES_ASSIGN_OR_RETURN(const proto::Script script, ReadScript({.files = files}));
  return session.Submit(script);
}

// Removes each `flag` and the word after it, and returns those words.
Words TakeValues(const std::string& flag, Words& words) {
  Words values;
  for (auto word = words.begin(); word != words.end();) {
    if (*word != flag || word + 1 == words.end()) {
      ++word;
      continue;
    }
    values.push_back(word[1]);
    word = words.erase(word, word + 2);
  }
  return values;
}

absl::Status Move(Words arguments, Session& session) {
  const Words placements = TakeValues("--placement", arguments);
  const Words off = TakeValues("--off", arguments);
  if (arguments.size() != 1 || placements.size() > 1)
    return InvalidInput("Name one query: move NAME [--placement MODE] [--off WORKER]...");
  return session.Run([&](const Client& client) {
    return MoveQuery(client, arguments[0], placements.empty() ? "" : placements[0], off);
  });
}

absl::Status Drain(Words arguments, Session& session) {
  const bool undoes = std::erase(arguments, "--undo") > 0;
  if (arguments.size() != 1) return InvalidInput("Name one worker: drain WORKER [--undo].");
  return session.Run(
      [&](const Client& client) { return DrainWorker(client, arguments[0], undoes); });
}

absl::Status Retire(Words arguments, Session& session) {
  const bool is_dry_run = std::erase(arguments, "--dry-run") > 0;
  if (arguments.size() != 1) return InvalidInput("Name one worker: retire WORKER [--dry-run].");
  return session.Run(
      [&](const Client& client) { return RetireWorker(client, arguments[0], is_dry_run); });
}

absl::Status Dispatch(const std::string& name, Words arguments, Session& session) {
  if (name == "help") return WriteToStandardOutput(kHelp);
  if (name == "run") return RunFiles(arguments, session);
  if (name == "move") return Move(std::move(arguments), session);
  if (name == "drain") return Drain(std::move(arguments), session);
  if (name == "retire") return Retire(std::move(arguments), session);
  if (name == "stop" || name == "tail") {
    if (arguments.size() != 1) {
      return InvalidInput("Name one query: %s NAME. `status` lists them.", name);
    }
    return name == "stop" ? session.Stop(arguments[0]) : session.Tail(arguments[0]);
  }
  const bool as_json = std::erase(arguments, "--json") > 0;
  if (name == "status") {
    if (arguments.size() > 1) return InvalidInput("Name at most one query: status [NAME].");
    return session.ShowStatus(arguments.empty() ? "" : arguments[0], as_json);
  }
  if (name == "topology") {
    if (!arguments.empty()) return InvalidInput("`topology` takes only --json.");
    return session.ShowTopology(as_json);
  }
  return InvalidInput("Unknown command %s.%s", Excerpt(name), Suggest(name, CommandNames()));
}

}  // namespace

absl::StatusOr<Afterwards> RunCommand(absl::string_view text, Session& session) {
  Words words = SplitWords(text);
  // Messages give commands as they are typed outside the shell.
  if (words.size() > 1 && words[0] == "nebuli") words.erase(words.begin());
  NES_CHECK(!words.empty());
  const std::string name = Normalize(words[0]);
  if (name == "quit") return Afterwards::kLeave;
  NES_RETURN_IF_ERROR(Dispatch(name, {words.begin() + 1, words.end()}, session));
  return Afterwards::kStay;
}

}  // namespace nes
