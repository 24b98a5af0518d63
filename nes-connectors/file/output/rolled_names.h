#pragma once

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "nes-common/file/file_root.h"

namespace nes {

// The names of a rolling sink's files. For `out.csv` they are like
// `out-20260301-100000-250000.csv`, with the time in UTC at which the file was begun, and `.part`
// after that until it is finished. Unlike a count, the time does not start over when old files are
// taken away.
class RolledNames {
 public:
  // Checks that the folder can be written to, and changes nothing. `root` must outlive the result.
  static absl::StatusOr<RolledNames> Open(const FileRoot& root, const std::string& path);

  // The path for a new, unfinished file. It sorts after all that were in the folder at Open or have
  // been returned since, even if the clock was set back.
  std::string Next(absl::Time now);

  // Gives the file at a path from Next its final name. Never replaces another.
  absl::Status MarkFinished(const std::string& unfinished, bool syncs) const;

 private:
  RolledNames(const FileRoot& root, const std::filesystem::path& path);

  void NoteExisting(absl::string_view name);

  const FileRoot& root_;
  std::filesystem::path folder_;
  std::string prefix_;
  std::string ending_;
  absl::Time latest_ = absl::UnixEpoch();
};

}  // namespace nes
