#pragma once

#include <string>
#include <utility>

#include "absl/status/statusor.h"

#include "nes-common/file/file_descriptor.h"

namespace nes {

// The folder against which a worker resolves the paths in queries.
class FileRoot {
 public:
  // Paths resolve against the working directory, and may lead anywhere.
  FileRoot() = default;

  // Paths resolve against `folder` and cannot leave it, by `..` or through a link.
  static absl::StatusOr<FileRoot> ConfinedTo(const std::string& folder);

  // Opens `path` with open(2)'s `flags`. Never waits for the other end of a pipe. An error names
  // the file and says where it was looked for.
  absl::StatusOr<FileDescriptor> Open(const std::string& path, int flags) const;

  // The path to hand to the operating system.
  absl::StatusOr<std::string> Resolve(const std::string& path) const;

  bool is_confined() const { return !folder_.empty(); }

 private:
  explicit FileRoot(std::string folder) : folder_(std::move(folder)) {}

  std::string folder_;  // Canonical; empty if not confined.
};

}  // namespace nes
