#pragma once

#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-common/file/file_descriptor.h"

namespace nes {

// The folder against which a worker resolves the paths in queries.
class FileRoot {
 public:
  // Paths resolve against the working directory, and may lead anywhere.
  FileRoot() = default;

  // Paths resolve against `folder` and cannot leave it, by `..` or through a link. Messages say
  // that `flag` has named it.
  static absl::StatusOr<FileRoot> ConfinedTo(const std::string& folder,
                                             std::string flag = "--files");

  // Keeps paths from leading to or into `path`, which need not exist. Fails if nothing is left.
  absl::Status Withhold(const std::string& path);
  bool Withholds(const std::string& resolved) const;

  // Withholds `folder`, and makes it the root of `secrets`.
  absl::Status KeepSecretsIn(const std::string& folder);
  // Where passwords and keys are. If this root is confined, no query can read them as data.
  absl::StatusOr<FileRoot> secrets() const;

  // Opens `path` with open(2)'s `flags`. Never waits for the other end of a pipe. An error names
  // the file and says where it was looked for.
  absl::StatusOr<FileDescriptor> Open(const std::string& path, int flags) const;

  // The path to hand to the operating system.
  absl::StatusOr<std::string> Resolve(const std::string& path) const;

  bool is_confined() const { return !folder_.empty(); }

 private:
  FileRoot(std::string folder, std::string flag)
      : folder_(std::move(folder)), flag_(std::move(flag)) {}

  // All paths are canonical.
  std::string folder_;  // Empty if not confined.
  std::string flag_;
  std::vector<std::string> withheld_;
  std::string secrets_;  // Empty if there are none.
};

}  // namespace nes
