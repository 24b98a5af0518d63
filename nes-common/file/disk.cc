#include "nes-common/file/disk.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

#include "nes-common/file/locked_file.h"
#include "nes-common/status.h"

namespace nes {
namespace {

namespace filesystem = std::filesystem;

constexpr absl::Duration kLockPatience = absl::Seconds(1);

std::string Quote(const std::string& path) { return absl::StrCat("'", path, "'"); }

class PosixFile final : public DiskFile {
 public:
  PosixFile(FileDescriptor descriptor, uint64_t size, const std::string& path)
      : file_{.descriptor = std::move(descriptor)}, size_(size), name_(Quote(path)) {}

  uint64_t size() const override { return size_; }

  absl::StatusOr<std::string> Read(uint64_t offset, size_t size) const override {
    std::string bytes(size, '\0');
    NES_RETURN_IF_ERROR(WithContext(file_.Read(offset, size, bytes.data()), name_));
    return bytes;
  }

  absl::Status Append(absl::string_view bytes) override {
    size_ += bytes.size();
    return WriteAll(file_.descriptor.number(), bytes, name_);
  }

  absl::Status Truncate(uint64_t size) override {
    size_ = size;
    if (ftruncate(file_.descriptor.number(), static_cast<off_t>(size)) == 0)
      return absl::OkStatus();
    return SystemError(errno, "Cannot shorten " + name_);
  }

  absl::Status Sync() override { return SyncFile(file_.descriptor, name_); }

 private:
  const LockedFile file_;
  uint64_t size_;
  const std::string name_;
};

class PosixDisk final : public Disk {
 public:
  PosixDisk(std::string path, FileDescriptor lock)
      : path_(std::move(path)), lock_(std::move(lock)) {}

  std::string name() const override { return Quote(path_); }

  absl::StatusOr<std::vector<std::string>> List() const override {
    std::vector<std::string> names;
    std::error_code error;
    for (filesystem::directory_iterator entry(path_, error), end; !error && entry != end;
         entry.increment(error)) {
      names.push_back(entry->path().filename());
    }
    if (error) return SystemError(error.value(), "Cannot list " + name());
    return names;
  }

  bool IsNearlyFull() const override {
    constexpr uintmax_t kAmpleBytes = 500'000'000;
    std::error_code error;
    const filesystem::space_info space = filesystem::space(path_, error);
    return !error && space.available < std::min(space.capacity / 20, kAmpleBytes);
  }

  absl::StatusOr<std::shared_ptr<DiskFile>> Open(const std::string& name) override {
    const std::string path = path_ / name;
    FileDescriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
    struct stat status{};
    if (file.number() < 0 || fstat(file.number(), &status) != 0)
      return SystemError(errno, "Cannot open " + Quote(path));
    return std::make_shared<PosixFile>(std::move(file), status.st_size, path);
  }

  absl::Status Remove(const std::string& name) override {
    if (unlink((path_ / name).c_str()) == 0) return absl::OkStatus();
    return SystemError(errno, "Cannot remove " + Quote(path_ / name));
  }

  absl::Status SyncFolder() override { return nes::SyncFolder(path_); }

 private:
  const filesystem::path path_;
  const FileDescriptor lock_;
};

absl::Status CreateLastingFolder(const filesystem::path& path) {
  if (std::error_code ignored; filesystem::exists(path, ignored)) return absl::OkStatus();
  NES_RETURN_IF_ERROR(CreateLastingFolder(path.parent_path()));
  if (mkdir(path.c_str(), 0700) != 0 && errno != EEXIST)
    return SystemError(errno, "Cannot create " + Quote(path));
  return SyncFolder(path.parent_path());
}

}  // namespace

absl::StatusOr<FileDescriptor> LockDataDirectory(const std::string& path) {
  std::error_code error;
  const filesystem::path absolute = filesystem::absolute(path, error);
  if (error) return SystemError(error.value(), "Cannot find " + Quote(path));
  NES_RETURN_IF_ERROR(CreateLastingFolder(absolute));
  FileDescriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder.number() < 0)
    return SystemError(errno, "Cannot open the data directory " + Quote(path));
  // A process that has just been killed may take a moment to let go.
  for (const absl::Time deadline = absl::Now() + kLockPatience; absl::Now() < deadline;
       absl::SleepFor(absl::Milliseconds(10))) {
    if (flock(folder.number(), LOCK_EX | LOCK_NB) == 0) return folder;
    if (errno != EWOULDBLOCK) return SystemError(errno, "Cannot lock " + Quote(path));
  }
  return absl::FailedPreconditionError(absl::StrFormat(
      "Another process is using the data directory '%s'. Stop it, or give each its own.", path));
}

absl::StatusOr<std::unique_ptr<Disk>> OpenDataDirectory(const std::string& path) {
  NES_ASSIGN_OR_RETURN(FileDescriptor lock, LockDataDirectory(path));
  return std::make_unique<PosixDisk>(path, std::move(lock));
}

absl::Status SyncFolder(const std::string& path) {
  const FileDescriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder.number() >= 0 && (fsync(folder.number()) == 0 || errno == EINVAL))
    return absl::OkStatus();
  return SystemError(errno, "Cannot sync " + Quote(path));
}

absl::Status SyncFile(const FileDescriptor& file, absl::string_view name) {
  if (TEMP_FAILURE_RETRY(fdatasync(file.number())) == 0 || errno == EINVAL) return absl::OkStatus();
  return SystemError(errno, absl::StrCat("Cannot sync ", name));
}

}  // namespace nes
