#include "nes-connectors/network/secret.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"

#include "nes-common/status.h"
#include "nes-common/suggestion.h"

namespace nes {
namespace {

constexpr size_t kLongestSecret = size_t{16} << 10;

absl::StatusOr<std::string> ReadFromFile(const std::string& path, const FileRoot& files) {
  NES_ASSIGN_OR_RETURN(const FileRoot secrets, files.secrets());
  NES_ASSIGN_OR_RETURN(const FileDescriptor file, secrets.Open(path, O_RDONLY));
  std::string bytes(kLongestSecret + 1, '\0');
  const ssize_t size = read(file.number(), bytes.data(), bytes.size());
  if (size < 0) return SystemError(errno, "Cannot read '" + path + "'");
  bytes.resize(size);
  const absl::string_view secret = absl::StripSuffix(absl::StripSuffix(bytes, "\n"), "\r");
  if (bytes.size() <= kLongestSecret && secret.find_first_of({"\r\n\0", 3}) == std::string::npos)
    return std::string(secret);
  return InvalidInput("'%s' must have one short line, with nothing but the secret.", path);
}

// Whoever may submit a query could otherwise have any variable sent to a server of their own.
absl::StatusOr<std::string> ReadFromEnvironment(const std::string& variable,
                                                const FileRoot& files) {
  if (files.is_confined() && !absl::StartsWith(variable, "NES_"))
    return InvalidInput("A daemon reads only variables whose names begin with NES_. Rename it.");
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing changes the environment.
  if (const char* const value = std::getenv(variable.c_str())) return value;
  return InvalidInput("The worker has no variable %s in its environment. Set it.",
                      Excerpt(variable));
}

}  // namespace

std::vector<OptionDeclaration> SecretOptions(const std::string& name) {
  return {{.name = name + "_file",
           .summary = "A file that holds the " + name + ". On a daemon it lies in `--secrets`."},
          {.name = name + "_env",
           .summary = "A variable of the worker's that holds it. On a daemon its name must begin "
                      "with `NES_`."}};
}

absl::StatusOr<std::optional<std::string>> ReadSecret(const Options& options,
                                                      const std::string& name,
                                                      const FileRoot& files) {
  const bool has_file = options.Has(name + "_file");
  const bool has_variable = options.Has(name + "_env");
  if (has_file && has_variable)
    return InvalidInput("Give only one of `%1$s_file` and `%1$s_env`.", name);
  if (!has_file && !has_variable) return std::nullopt;
  const absl::StatusOr<std::string> secret =
      has_file ? ReadFromFile(options.GetText(name + "_file"), files)
               : ReadFromEnvironment(options.GetText(name + "_env"), files);
  NES_RETURN_IF_ERROR(WithContext(secret.status(), "For the " + name));
  return *secret;
}

}  // namespace nes
