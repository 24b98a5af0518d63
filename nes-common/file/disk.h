// A folder of files that only grow, and the exact promises about what a power cut leaves of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "nes-common/file/file_descriptor.h"

namespace nes {

// Read is safe for concurrent use with all methods.
class DiskFile {
 public:
  virtual ~DiskFile() = default;

  virtual uint64_t size() const = 0;

  // DataLoss if the file is too short.
  virtual absl::StatusOr<std::string> Read(uint64_t offset, size_t size) const = 0;

  // Until the next Sync, a power cut may undo these in any part, or leave garbage in their place.
  virtual absl::Status Append(absl::string_view bytes) = 0;
  virtual absl::Status Truncate(uint64_t size) = 0;

  // After a failure, nothing is known of what was written since the last success.
  virtual absl::Status Sync() = 0;
};

class Disk {
 public:
  virtual ~Disk() = default;

  // For messages.
  virtual std::string name() const = 0;

  virtual absl::StatusOr<std::vector<std::string>> List() const = 0;

  // Whether less is free than 5% of it, and less than 500 MB.
  virtual bool IsNearlyFull() const = 0;

  // Creates the file if need be. It stays readable after it has been removed.
  virtual absl::StatusOr<std::shared_ptr<DiskFile>> Open(const std::string& name) = 0;
  virtual absl::Status Remove(const std::string& name) = 0;

  // Until then, a power cut may undo the creation or removal of any file.
  virtual absl::Status SyncFolder() = 0;
};

// Creates the folder if need be, and keeps every other process out for as long as the result lives.
absl::StatusOr<FileDescriptor> LockDataDirectory(const std::string& path);

// It holds that lock.
absl::StatusOr<std::unique_ptr<Disk>> OpenDataDirectory(const std::string& path);

// Makes the names in a folder last.
absl::Status SyncFolder(const std::string& path);

// Does nothing for a pipe or a device. `name` is for the error message.
absl::Status SyncFile(const FileDescriptor& file, absl::string_view name);

}  // namespace nes
