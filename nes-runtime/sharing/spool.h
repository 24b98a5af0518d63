#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "nes-common/file/locked_file.h"

namespace nes {

// A queue of byte strings in a temporary file, which any number of readers go through at their own
// pace. It survives no restart. Not safe for concurrent use.
class Spool {
 public:
  // Where the next entry will be.
  uint64_t end() const { return end_; }

  absl::Status Append(absl::string_view entry);

  // Moves `position` on to the next entry. REQUIRES: there is an entry there.
  absl::StatusOr<std::string> Read(uint64_t& position) const;

  // Gives back the disk space before `position`, where the file system allows that.
  void Release(uint64_t position);

 private:
  LockedFile file_;
  uint64_t end_ = 0;
  uint64_t released_ = 0;
};

}  // namespace nes
