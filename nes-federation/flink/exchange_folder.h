#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

#include "nes-common/file/file_descriptor.h"

namespace nes::flink {

// One job's files, on storage that Flink mounts too. Input gathers under a hidden name, which Flink
// passes over. Safe for concurrent use.
class ExchangeFolder {
 public:
  ExchangeFolder(std::filesystem::path path, size_t inputs)
      : path_(std::move(path)), staged_(inputs) {}
  ExchangeFolder(const ExchangeFolder&) = delete;
  ExchangeFolder& operator=(const ExchangeFolder&) = delete;
  ~ExchangeFolder();  // Removes it.

  // Whoever may write to its parent may write to it.
  absl::Status Create();

  absl::Status Stage(size_t input, absl::string_view lines);
  uint64_t staged_bytes() const { return staged_bytes_; }

  // Ends each input's file with its marker, and shows it to Flink. REQUIRES: Flink has read the
  // files before, which are removed.
  absl::Status Publish(absl::Span<const std::string> markers);

  // The oldest file of results, unless an earlier one is yet to show. For one thread at a time.
  absl::StatusOr<std::optional<std::filesystem::path>> FindResults() const;
  absl::Status RemoveResults(const std::filesystem::path& file);

 private:
  // These need the lock.
  std::filesystem::path PathOf(size_t input, const std::string& name) const;
  absl::Status Append(size_t input, absl::string_view lines);

  const std::filesystem::path path_;
  std::atomic<uint64_t> staged_bytes_ = 0;
  std::atomic<uint64_t> next_result_ = 0;

  std::mutex mutex_;
  std::vector<FileDescriptor> staged_;
  uint64_t published_ = 0;
};

}  // namespace nes::flink
