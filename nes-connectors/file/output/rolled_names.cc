#include "nes-connectors/file/output/rolled_names.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

#include "nes-common/file/disk.h"
#include "nes-common/status.h"

namespace nes {
namespace {

namespace filesystem = std::filesystem;

constexpr absl::string_view kUnfinished = ".part";
constexpr absl::string_view kSecondsFormat = "%E4Y%m%d-%H%M%S-";
constexpr size_t kFractionDigits = 6;

// Returns 0 or an error number.
int RenameWithoutReplacing(const std::string& from, const std::string& to) {
  if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return 0;
  if (errno != EINVAL) return errno;
  // Some file systems, such as NFS, lack the flag.
  if (access(to.c_str(), F_OK) == 0) return EEXIST;
  return std::rename(from.c_str(), to.c_str()) == 0 ? 0 : errno;
}

}  // namespace

RolledNames::RolledNames(const FileRoot& root, const filesystem::path& path)
    : root_(root), folder_(path.parent_path()), ending_(path.extension()) {
  filesystem::path stem = path.stem();
  if (absl::EqualsIgnoreCase(ending_, ".gz")) {
    ending_.insert(0, stem.extension());
    stem = stem.stem();
  }
  prefix_ = stem.string() + "-";
}

absl::StatusOr<RolledNames> RolledNames::Open(const FileRoot& root, const std::string& path) {
  NES_ASSIGN_OR_RETURN(const std::string resolved, root.Resolve(path));
  std::error_code error;
  const filesystem::file_status found = filesystem::status(resolved, error);
  if (!filesystem::path(path).has_filename() || filesystem::is_directory(found) ||
      filesystem::is_other(found)) {
    return InvalidInput("'%s' cannot roll, since it is no file's name. Give one such as 'out.csv'.",
                        path);
  }
  RolledNames names(root, path);
  NES_ASSIGN_OR_RETURN(const std::string folder, root.Resolve(names.folder_ / "."));
  for (filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    names.NoteExisting(entry->path().filename().string());
  }
  if (!error && access(folder.c_str(), W_OK) == 0) return names;
  const int cause = error ? error.value() : errno;
  return SystemError(cause, absl::StrCat("Cannot use the folder of '", path, "'"));
}

void RolledNames::NoteExisting(absl::string_view name) {
  absl::ConsumeSuffix(&name, kUnfinished);
  if (!absl::ConsumePrefix(&name, prefix_) || !absl::ConsumeSuffix(&name, ending_)) return;
  if (name.size() < kFractionDigits) return;
  const size_t fraction = name.size() - kFractionDigits;
  absl::Time second;
  uint32_t microseconds = 0;
  if (absl::ParseTime(kSecondsFormat, name.substr(0, fraction), &second, nullptr) &&
      second != absl::InfiniteFuture() && absl::SimpleAtoi(name.substr(fraction), &microseconds)) {
    latest_ = std::max(latest_, second + absl::Microseconds(microseconds));
  }
}

std::string RolledNames::Next(absl::Time now) {
  latest_ = std::max(now, latest_ + absl::Microseconds(1));
  const int64_t microseconds = absl::ToUnixMicros(latest_) % 1'000'000;
  return folder_ / absl::StrCat(prefix_,
                                absl::FormatTime(kSecondsFormat, latest_, absl::UTCTimeZone()),
                                absl::Dec(microseconds, absl::kZeroPad6), ending_, kUnfinished);
}

absl::Status RolledNames::MarkFinished(const std::string& unfinished, bool syncs) const {
  NES_ASSIGN_OR_RETURN(const std::string from, root_.Resolve(unfinished));
  const int error = RenameWithoutReplacing(from, std::string(absl::StripSuffix(from, kUnfinished)));
  if (error != 0)
    return SystemError(error, absl::StrCat("Cannot give '", unfinished, "' its final name"));
  return syncs ? SyncFolder(std::filesystem::absolute(from).parent_path()) : absl::OkStatus();
}

}  // namespace nes
