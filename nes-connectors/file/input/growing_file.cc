#include "nes-connectors/file/input/growing_file.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "absl/strings/strip.h"

#include "nes-common/status.h"

namespace nes {
namespace {

// A file that was emptied may have outgrown the offset again by the next look, so its size proves
// nothing. Each read therefore begins this far back, and compares.
constexpr size_t kOverlap = 1024;

}  // namespace

GrowingFile::GrowingFile(FileDescriptor descriptor, const struct stat& status)
    : descriptor_(std::move(descriptor)),
      device_(status.st_dev),
      inode_(status.st_ino),
      size_(status.st_size) {}

bool GrowingFile::IsSameAs(const struct stat& other) const {
  return other.st_dev == device_ && other.st_ino == inode_;
}

absl::Status GrowingFile::Measure() {
  struct stat status{};
  if (fstat(descriptor_.number(), &status) != 0) return SystemError(errno, "Cannot read");
  if (std::cmp_not_equal(status.st_size, size_)) resized_ = Clock::now();
  size_ = status.st_size;
  return absl::OkStatus();
}

absl::StatusOr<Ending> GrowingFile::Read(size_t most, std::optional<char> terminator,
                                         std::string& bytes) {
  if (size_ < offset_) return Restart();
  std::string buffer(last_read_.size() + std::min<uint64_t>(most, size_ - offset_), '\0');
  const auto start = static_cast<off_t>(offset_ - last_read_.size());
  const ssize_t size =
      TEMP_FAILURE_RETRY(pread(descriptor_.number(), buffer.data(), buffer.size(), start));
  if (size < 0) return SystemError(errno, "Cannot read");
  absl::string_view fresh(buffer.data(), size);
  if (!absl::ConsumePrefix(&fresh, last_read_)) return Restart();

  // If the file were emptied before the next read, half a record would pass for a whole one.
  const size_t last = terminator ? fresh.rfind(*terminator) : absl::string_view::npos;
  const bool stops_early = offset_ + fresh.size() < size_;
  if (stops_early && last != absl::string_view::npos) fresh = fresh.substr(0, last + 1);

  offset_ += fresh.size();
  const size_t end = last_read_.size() + fresh.size();
  const size_t kept = std::min(end, kOverlap);
  last_read_.assign(buffer, end - kept, kept);

  // A writer without O_APPEND goes on at its old offset in an emptied file, which leaves a hole.
  if (!has_content_ && terminator)
    fresh.remove_prefix(std::min(fresh.find_first_not_of('\0'), fresh.size()));
  has_content_ = has_content_ || !fresh.empty();
  bytes.assign(fresh.data(), fresh.size());
  return Ending::kMore;
}

Place GrowingFile::place() const {
  return {.numbers = {static_cast<int64_t>(inode_), static_cast<int64_t>(offset_),
                      has_content_ ? 1 : 0},
          .bytes = last_read_};
}

void GrowingFile::Resume(Place place) {
  has_content_ = place.Pop() != 0;
  offset_ = place.Pop();
  last_read_ = std::move(place.bytes);
}

Ending GrowingFile::Restart() {
  offset_ = 0;
  last_read_.clear();
  has_content_ = false;
  return Ending::kRestart;
}

}  // namespace nes
