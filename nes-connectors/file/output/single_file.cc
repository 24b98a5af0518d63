#include "nes-connectors/file/output/single_file.h"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

#include "nes-common/file/disk.h"
#include "nes-common/file/locked_file.h"
#include "nes-common/status.h"
#include "nes-common/suggestion.h"

namespace nes {
namespace {

// By so many of its last bytes the file is recognized after a restart.
constexpr size_t kTailSize = 256;

int64_t Checksum(absl::string_view bytes) {
  return static_cast<int64_t>(
      crc32_z(0, reinterpret_cast<const Bytef*>(bytes.begin()), bytes.size()));
}

class SingleFile final : public Sink {
 public:
  SingleFile(FileSinkSettings settings, LockedFile file, const FileRoot& files,
             const std::filesystem::path& resolved, bool is_new)
      : name_(absl::StrCat("'", settings.path, "'")),
        settings_(std::move(settings)),
        file_(std::move(file)),
        files_(files),
        unsynced_folder_(std::filesystem::absolute(resolved).parent_path()),
        to_remove_(is_new ? resolved : "") {}

  ~SingleFile() override {
    if (!to_remove_.empty()) unlink(to_remove_.c_str());
  }

  absl::Status Start(absl::string_view header, const std::stop_token& stop) override {
    to_remove_.clear();
    if (settings_.appends && file_.size.value_or(0) > 0) return Continue(header, stop);
    NES_RETURN_IF_ERROR(file_.Empty(name_));
    return settings_.has_header ? Write(header, stop) : absl::OkStatus();
  }

  absl::Status Write(absl::string_view bytes, const std::stop_token& stop) override {
    absl::StrAppend(&tail_, bytes.substr(bytes.size() - std::min(bytes.size(), kTailSize)));
    tail_.erase(0, tail_.size() - std::min(tail_.size(), kTailSize));
    return WriteAll(file_.descriptor.number(), bytes, name_, stop);
  }

  absl::StatusOr<Place> Settle(const std::stop_token& /*stop*/) override {
    if (!file_.size) return Place();
    NES_RETURN_IF_ERROR(SyncFile(file_.descriptor, name_));
    if (!unsynced_folder_.empty())
      NES_RETURN_IF_ERROR(SyncFolder(std::exchange(unsynced_folder_, "")));
    const off_t size = lseek(file_.descriptor.number(), 0, SEEK_END);
    if (size < 0) return SystemError(errno, "Cannot measure " + name_);
    return Place{.numbers = {Checksum(tail_), std::ssize(tail_), size}};
  }

  absl::Status Resume(absl::string_view /*header*/, const Place& place,
                      const std::stop_token& /*stop*/) override {
    Place rest = place;
    const int64_t size = rest.Pop();
    const int64_t tail_size = rest.Pop();
    if (file_.size) NES_RETURN_IF_ERROR(Recognize(size, tail_size, rest.Pop()));
    to_remove_.clear();
    if (!file_.size || ftruncate(file_.descriptor.number(), size) == 0) return absl::OkStatus();
    return SystemError(errno, "Cannot shorten " + name_);
  }

  bool has_transactions() const override { return file_.size.has_value(); }

 private:
  absl::Status Recognize(int64_t size, int64_t tail_size, int64_t checksum) {
    if (tail_size <= size && std::cmp_less_equal(size, file_.size.value_or(0))) {
      NES_ASSIGN_OR_RETURN(FileDescriptor reader, files_.Open(settings_.path, O_RDONLY));
      tail_.resize(tail_size);
      NES_RETURN_IF_ERROR(
          (LockedFile{std::move(reader), size}).Read(size - tail_size, tail_.size(), tail_.data()));
      if (Checksum(tail_) == checksum) return absl::OkStatus();
    }
    return absl::DataLossError(
        absl::StrFormat("%s lacks the %d bytes that the query has written. Put that file back, or "
                        "start the query anew.",
                        name_, size));
  }

  bool Holds(uint64_t offset, absl::string_view expected) const {
    std::string found(expected.size(), '\0');
    const ssize_t size =
        pread(file_.descriptor.number(), found.data(), found.size(), static_cast<off_t>(offset));
    return std::cmp_equal(size, found.size()) && found == expected;
  }

  bool BeginsWithRecord(absl::string_view record) const {
    const size_t end = record.size();
    return Holds(0, record) && (file_.size == end || Holds(end, "\n") || Holds(end, "\r") ||
                                Holds(end, settings_.terminator));
  }

  // Keeps new rows from landing under the wrong names, or on the end of the last line.
  absl::Status Continue(absl::string_view header, const std::stop_token& stop) {
    const std::string& terminator = settings_.terminator;
    const std::string names(absl::StripSuffix(absl::StripSuffix(header, terminator), "\n"));
    if (settings_.has_header && !names.empty() && !BeginsWithRecord(names)) {
      return InvalidInput(
          "%s does not begin with this query's header, %s. Choose another file, or set header = "
          "FALSE to append all the same.",
          name_, Excerpt(names));
    }
    const bool is_terminated = Holds(file_.size.value_or(1) - 1, {&terminator.back(), 1}) ||
                               (file_.size == header.size() && Holds(0, header));
    return is_terminated ? absl::OkStatus() : Write(terminator, stop);
  }

  std::string name_;
  FileSinkSettings settings_;
  LockedFile file_;
  const FileRoot& files_;
  std::string tail_;
  std::string unsynced_folder_;
  std::string to_remove_;  // A query that never starts leaves no file behind.
};

}  // namespace

absl::StatusOr<std::unique_ptr<Sink>> OpenSingleFile(FileSinkSettings settings,
                                                     const FileRoot& files) {
  NES_ASSIGN_OR_RETURN(const std::string resolved, files.Resolve(settings.path));
  std::error_code ignored;  // Opening it reports any error.
  const std::filesystem::file_status found = std::filesystem::status(resolved, ignored);
  const bool looks_back = settings.appends && std::filesystem::is_regular_file(found);
  const int flags = (looks_back ? O_RDWR : O_WRONLY) | O_CREAT | O_APPEND;
  NES_ASSIGN_OR_RETURN(LockedFile file, LockedFile::Open(files, settings.path, flags));
  return std::make_unique<SingleFile>(std::move(settings), std::move(file), files, resolved,
                                      !std::filesystem::exists(found));
}

}  // namespace nes
