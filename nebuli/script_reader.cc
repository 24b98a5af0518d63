#include "nebuli/script_reader.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "absl/strings/match.h"

#include "nes-common/file/file_root.h"
#include "nes-common/status.h"
#include "nes-sql/syntax/lexer.h"

namespace nes {
namespace {

// Stops just past the longest script, which the coordinator then refuses.
absl::StatusOr<std::string> ReadAll(int descriptor, const std::string& name) {
  std::string text;
  std::array<char, size_t{64} << 10> buffer;
  while (text.size() <= sql::kLongestScript) {
    pollfd readable{.fd = descriptor, .events = POLLIN};
    poll(&readable, 1, -1);
    const ssize_t size = read(descriptor, buffer.data(), buffer.size());
    if (size == 0) break;
    if (size > 0) {
      text.append(buffer.data(), size);
    } else if (errno != EINTR && errno != EAGAIN) {
      return SystemError(errno, "Cannot read '" + name + "'");
    }
  }
  return text;
}

absl::StatusOr<std::string> ReadFile(const std::string& path) {
  if (path == "-") return ReadAll(STDIN_FILENO, path);
  if (absl::EndsWithIgnoreCase(path, ".yaml") || absl::EndsWithIgnoreCase(path, ".yml")) {
    return InvalidInput("'%s' is YAML, and this version reads only SQL scripts.", path);
  }
  const absl::StatusOr<FileDescriptor> file = FileRoot().Open(path, O_RDONLY);
  if (!file.ok() && absl::StrContains(path, ' ') && absl::StartsWithIgnoreCase(path, "select")) {
    return InvalidInput("To give SQL on the command line, put -e before it.");
  }
  NES_RETURN_IF_ERROR(file.status());
  return ReadAll(file->number(), path);
}

void AddPart(const std::string& origin, const std::string& sql, proto::Script& script) {
  proto::Script::Part& part = *script.add_parts();
  part.set_origin(origin);
  part.set_sql(sql);
}

}  // namespace

absl::StatusOr<proto::Script> ReadScript(const ScriptArguments& arguments) {
  if (arguments.files.empty() && arguments.texts.empty()) {
    return InvalidInput("Name a file of SQL, or give the SQL itself with -e.");
  }
  proto::Script script;
  script.set_placement(arguments.placement);
  for (const std::string& path : arguments.files) {
    NES_ASSIGN_OR_RETURN(const std::string sql, ReadFile(path));
    AddPart(path == "-" ? "<stdin>" : path, sql, script);
  }
  for (const std::string& sql : arguments.texts) AddPart("<command line>", sql, script);
  return script;
}

}  // namespace nes
