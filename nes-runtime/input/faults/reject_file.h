#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"

#include "nes-common/file/locked_file.h"

namespace nes {

// Where sources write the records that they leave out. Safe for concurrent use.
class RejectFile {
 public:
  // All sources of this process that name one file share it, and the first one's limit.
  static absl::StatusOr<std::shared_ptr<RejectFile>> Open(const FileRoot& root,
                                                          const std::string& path,
                                                          uint64_t most_bytes);

  // Empties the file, the first time.
  absl::Status Start();

  // Before that, for a query that goes on after a restart: it is not to be emptied.
  void Keep();

  // Writes the whole lines that fit. REQUIRES: Start was called.
  absl::Status Write(absl::string_view lines);

  bool is_full() const { return is_full_; }
  const std::string& name() const { return name_; }

 private:
  RejectFile(std::string name, LockedFile file, uint64_t room);

  const std::string name_;
  std::atomic<bool> is_full_ = false;
  std::mutex mutex_;
  LockedFile file_;
  uint64_t room_;
  bool has_started_ = false;
};

}  // namespace nes
