#pragma once

#include <stop_token>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace nes {

// Owns an open file, and closes it.
class FileDescriptor {
 public:
  FileDescriptor() = default;
  explicit FileDescriptor(int number) : number_(number) {}
  FileDescriptor(FileDescriptor&& other) noexcept : number_(other.Release()) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~FileDescriptor();

  int number() const { return number_; }

  // Gives up ownership.
  int Release() { return std::exchange(number_, -1); }

 private:
  int number_ = -1;
};

// An empty file in $TMPDIR, which is gone once it is closed.
absl::StatusOr<FileDescriptor> OpenNamelessFile();

// Reads to the end, or until it has more than `limit` bytes. `name` is for the error message.
absl::StatusOr<std::string> ReadAll(int descriptor, size_t limit, absl::string_view name);

// Writes all of `bytes`, waiting for a slow reader until `stop` is requested. `name` is for the
// error message. If the reader of a pipe has left, the error is Aborted.
absl::Status WriteAll(int descriptor, absl::string_view bytes, absl::string_view name,
                      const std::stop_token& stop = {});

// The same for standard output. Concurrent calls do not interleave.
absl::Status WriteToStandardOutput(absl::string_view bytes, const std::stop_token& stop = {});

}  // namespace nes
