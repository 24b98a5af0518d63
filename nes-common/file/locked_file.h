#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"

#include "nes-common/file/file_descriptor.h"
#include "nes-common/file/file_root.h"

namespace nes {

// An open file. A regular one is locked with flock(2) while it is open, shared for reading and
// exclusive for writing, so that no query overwrites what it or another query is using. A pipe is
// locked for its one reader.
struct LockedFile {
  FileDescriptor descriptor;
  std::optional<uint64_t> size;  // Only for a regular file.

  // `flags` are open(2)'s. ResourceExhausted if the lock is taken.
  static absl::StatusOr<LockedFile> Open(const FileRoot& root, const std::string& path, int flags);

  // Reads exactly `size` bytes of a regular file. Safe for concurrent use.
  absl::Status Read(uint64_t offset, size_t size, char* destination) const;

  // Cuts off what a regular file held. `name` is for the error message.
  absl::Status Empty(const std::string& name) const;
};

}  // namespace nes
