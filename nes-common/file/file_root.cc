#include "nes-common/file/file_root.h"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <iterator>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

#include "nes-common/status.h"
#include "nes-common/suggestion.h"

namespace nes {
namespace {

namespace filesystem = std::filesystem;

constexpr size_t kMostNeighbours = 1000;
constexpr mode_t kNewFileMode = 0666;

std::vector<std::string> FileNamesIn(const filesystem::path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (filesystem::directory_iterator entry(folder, error), end;
       !error && entry != end && names.size() < kMostNeighbours; entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  std::ranges::sort(names);
  return names;
}

absl::Status MissingFile(const std::string& given, const filesystem::path& resolved) {
  if (absl::StrContains(given, "://")) {
    return absl::NotFoundError(absl::StrFormat(
        "'%s' is an address, and no file. Name its connector, as in "
        "MQTT(server_uri = 'mqtt://host', topic = 'a/#') or HTTP(url = 'https://host/a').",
        given));
  }
  std::error_code error;
  const filesystem::path folder = filesystem::absolute(resolved, error).parent_path();
  if (!filesystem::is_directory(folder, error)) {
    return absl::NotFoundError(
        absl::StrFormat("Cannot open '%s': there is no folder %s.", given, folder.string()));
  }
  const auto similar = ClosestMatch(resolved.filename().string(), FileNamesIn(folder));
  return absl::NotFoundError(
      absl::StrFormat("Cannot open '%s': there is no such file in %s.%s", given, folder.string(),
                      similar ? absl::StrCat(" Did you mean `", *similar, "`?") : ""));
}

bool IsWithin(const filesystem::path& path, const filesystem::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

constexpr const char* kSecretsFlag = "--secrets";

}  // namespace

absl::StatusOr<FileRoot> FileRoot::ConfinedTo(const std::string& folder, std::string flag) {
  std::error_code error;
  const filesystem::path canonical = filesystem::canonical(folder, error);
  if (error || !filesystem::is_directory(canonical, error)) {
    return InvalidInput("'%s' is not a folder. Create it, or give %s another.", folder, flag);
  }
  return FileRoot(canonical, std::move(flag));
}

absl::Status FileRoot::Withhold(const std::string& path) {
  std::error_code error;
  filesystem::path resolved =
      filesystem::weakly_canonical(filesystem::absolute(path, error), error);
  if (error) return SystemError(error.value(), absl::StrCat("Cannot use '", path, "'"));
  if (!resolved.has_filename()) resolved = resolved.parent_path();
  if (resolved == folder_) {
    return InvalidInput("'%s' is also the folder of %s, which queries read. Choose another.", path,
                        flag_);
  }
  if (!IsWithin(folder_, resolved)) withheld_.push_back(resolved);
  return absl::OkStatus();
}

bool FileRoot::Withholds(const std::string& resolved) const {
  return std::ranges::any_of(withheld_,
                             [&](const std::string& path) { return IsWithin(resolved, path); });
}

absl::Status FileRoot::KeepSecretsIn(const std::string& folder) {
  NES_ASSIGN_OR_RETURN(const FileRoot root, ConfinedTo(folder, kSecretsFlag));
  secrets_ = root.folder_;
  return Withhold(folder);
}

absl::StatusOr<FileRoot> FileRoot::secrets() const {
  if (!is_confined()) return *this;
  if (secrets_.empty()) {
    return absl::PermissionDeniedError(
        "This worker has no folder for secrets and certificates. Start it with --secrets DIR.");
  }
  FileRoot root(secrets_, kSecretsFlag);
  std::ranges::copy_if(withheld_, std::back_inserter(root.withheld_),
                       [&](const std::string& path) { return !IsWithin(secrets_, path); });
  return root;
}

absl::StatusOr<std::string> FileRoot::Resolve(const std::string& path) const {
  if (path.find('\0') != std::string::npos) {
    return InvalidInput("%s is not a valid path.", Excerpt(path));
  }
  if (folder_.empty()) return path;
  const filesystem::path root = folder_;
  // Normalised first: weakly_canonical would leave the links after a `missing/..` unresolved.
  std::error_code error;
  const filesystem::path resolved =
      filesystem::weakly_canonical((root / path).lexically_normal(), error);
  if (error) return SystemError(error.value(), absl::StrCat("Cannot open '", path, "'"));
  if (!IsWithin(resolved, root)) {
    return absl::PermissionDeniedError(absl::StrFormat(
        "'%s' lies outside %s, the folder that this worker may use. Move the file, or start the "
        "worker with another %s.",
        path, folder_, flag_));
  }
  if (Withholds(resolved)) {
    return absl::PermissionDeniedError(absl::StrFormat(
        "'%s' belongs to the worker itself, and no query may use it. Choose another path.", path));
  }
  return resolved.string();
}

absl::StatusOr<FileDescriptor> FileRoot::Open(const std::string& path, int flags) const {
  NES_ASSIGN_OR_RETURN(const std::string resolved, Resolve(path));
  // A resolved path ends in a link only if that dangles, and O_CREAT would follow it anywhere.
  if (!folder_.empty()) flags |= O_NOFOLLOW;
  const int number = open(resolved.c_str(), flags | O_CLOEXEC | O_NONBLOCK, kNewFileMode);
  const int error = errno;
  if (number >= 0) return FileDescriptor(number);
  if (error == ENOENT) return MissingFile(path, resolved);
  if (error == EMFILE) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "Cannot open '%s': this process has as many files open as it may. Read fewer at once, or "
        "raise its hard limit (`ulimit -Hn`, or LimitNOFILE for a service).",
        path));
  }
  if (std::error_code ignored; error == ENXIO && filesystem::is_fifo(resolved, ignored)) {
    return InvalidInput("'%s' is a pipe that nothing reads. Start its reader first.", path);
  }
  return SystemError(error, absl::StrCat("Cannot open '", path, "'"));
}

}  // namespace nes
