#include "nebuli/script_reader.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

#include "nes-common/conversion/utf8.h"
#include "nes-common/file/file_root.h"
#include "nes-common/status.h"
#include "nes-connectors/file/input/standard_input.h"
#include "nes-sql/syntax/lexer.h"

namespace nes {
namespace {

// Stops just past the longest script, which the coordinator then refuses.
absl::StatusOr<std::string> ReadFile(const std::string& path) {
  const std::string name = "'" + path + "'";
  if (path == "-") {
    ReserveStandardInput();
    return ReadAll(STDIN_FILENO, sql::kLongestScript, name);
  }
  const absl::StatusOr<FileDescriptor> file = FileRoot().Open(path, O_RDONLY);
  if (!file.ok() && absl::StrContains(path, ' ') && absl::StartsWithIgnoreCase(path, "select")) {
    return InvalidInput("To give SQL on the command line, put -e before it.");
  }
  NES_RETURN_IF_ERROR(file.status());
  return ReadAll(file->number(), sql::kLongestScript, name);
}

// By the first line that is no comment in either language. No SQL begins like `query:` or `{`.
bool LooksLikeYaml(absl::string_view text) {
  for (absl::string_view line : absl::StrSplit(absl::StripPrefix(text, kByteOrderMark), '\n')) {
    line = absl::StripAsciiWhitespace(line);
    if (line.empty() || line[0] == '#' || absl::StartsWith(line, "--")) continue;
    if (line[0] == '{' || line[0] == '%') return true;
    const absl::string_view key =
        absl::StripTrailingAsciiWhitespace(line.substr(0, line.find(':')));
    return key.size() < line.size() && std::ranges::all_of(
                                           key,
                                           [](char character) {
                                             return absl::ascii_isalnum(character) ||
                                                    absl::StrContains("_\"'", character);
                                           });
  }
  return false;
}

bool IsYaml(const std::string& path, absl::string_view text) {
  if (absl::EndsWithIgnoreCase(path, ".sql")) return false;
  return absl::EndsWithIgnoreCase(path, ".yaml") || absl::EndsWithIgnoreCase(path, ".yml") ||
         LooksLikeYaml(text);
}

proto::Script::Part& AddPart(const std::string& origin, const std::string& text,
                             proto::Script& script) {
  proto::Script::Part& part = *script.add_parts();
  part.set_origin(origin);
  part.set_sql(text);
  return part;
}

}  // namespace

absl::StatusOr<proto::Script> ReadScript(const ScriptArguments& arguments) {
  if (arguments.files.empty() && arguments.texts.empty()) {
    return InvalidInput("Name a file of SQL or YAML, or give the SQL itself with -e.");
  }
  proto::Script script;
  script.set_placement(arguments.placement);
  for (const std::string& path : arguments.files) {
    NES_ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
    AddPart(path == "-" ? "<stdin>" : path, text, script).set_is_yaml(IsYaml(path, text));
  }
  for (const std::string& sql : arguments.texts) AddPart("<command line>", sql, script);
  return script;
}

}  // namespace nes
