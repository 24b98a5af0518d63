#pragma once

#include <sys/stat.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"

#include "nes-common/file/file_descriptor.h"
#include "nes-runtime/input/source.h"

namespace nes {

// An open regular file that another program appends to, and may empty at any time. It is not
// locked.
class GrowingFile {
 public:
  using Clock = std::chrono::steady_clock;

  // `status` is the descriptor's.
  GrowingFile(FileDescriptor descriptor, const struct stat& status);

  bool IsSameAs(const struct stat& other) const;

  // Takes note of its size, on which all that follows depends.
  absl::Status Measure();

  // Sets `bytes` to at most `most` new ones, which end in `terminator` if possible. Returns
  // kRestart and no bytes if what was read before has gone, and then goes on from the start.
  absl::StatusOr<Ending> Read(size_t most, std::optional<char> terminator, std::string& bytes);

  // Its first number is the inode's, which unlike the device's outlasts a reboot.
  Place place() const;
  void Resume(Place place);

  bool has_unread() const { return offset_ < size_; }
  Clock::time_point opened() const { return opened_; }
  Clock::time_point resized() const { return resized_; }

 private:
  Ending Restart();

  FileDescriptor descriptor_;
  dev_t device_;
  ino_t inode_;
  uint64_t size_;
  Clock::time_point opened_ = Clock::now();
  Clock::time_point resized_ = opened_;
  uint64_t offset_ = 0;
  std::string last_read_;  // The bytes just before the offset.
  bool has_content_ = false;
};

}  // namespace nes
