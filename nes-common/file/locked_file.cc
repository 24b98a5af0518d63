#include "nes-common/file/locked_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "absl/strings/str_cat.h"

#include "nes-common/status.h"

namespace nes {
namespace {

// Takes the lock otherwise. On a file system without locks the file is used all the same.
bool IsLockedByAnother(const FileDescriptor& file, int kind) {
  return flock(file.number(), kind | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

}  // namespace

absl::StatusOr<LockedFile> LockedFile::Open(const FileRoot& root, const std::string& path,
                                            int flags) {
  NES_ASSIGN_OR_RETURN(FileDescriptor descriptor, root.Open(path, flags));
  struct stat status{};
  if (fstat(descriptor.number(), &status) != 0) {
    return SystemError(errno, absl::StrCat("Cannot open '", path, "'"));
  }
  if (S_ISDIR(status.st_mode)) return InvalidInput("'%s' is a folder. Name a file in it.", path);
  const bool reads = (flags & O_ACCMODE) == O_RDONLY;
  if (!S_ISREG(status.st_mode)) {
    if (reads && IsLockedByAnother(descriptor, LOCK_EX)) {
      return absl::ResourceExhaustedError(absl::StrFormat(
          "'%s' is a pipe that is being read already, and each reader would get only part of it. "
          "Read it with the same columns and options, or copy it to a second pipe with `tee`.",
          path));
    }
    return LockedFile{.descriptor = std::move(descriptor)};
  }
  if (IsLockedByAnother(descriptor, reads ? LOCK_SH : LOCK_EX)) {
    return absl::ResourceExhaustedError(absl::StrFormat(
        "'%s' is in use: a file cannot be written while this or another query reads or writes it. "
        "Choose another file, or wait for that query to end.",
        path));
  }
  return LockedFile{.descriptor = std::move(descriptor), .size = status.st_size};
}

absl::Status LockedFile::Read(uint64_t offset, size_t size, char* destination) const {
  for (size_t done = 0; done < size;) {
    const ssize_t count = pread(descriptor.number(), destination + done, size - done,
                                static_cast<off_t>(offset + done));
    if (count == 0) return absl::DataLossError("The file became shorter while it was being read.");
    if (count < 0 && errno != EINTR) return SystemError(errno, "Cannot read");
    done += std::max<ssize_t>(count, 0);
  }
  return absl::OkStatus();
}

absl::Status LockedFile::Empty(const std::string& name) const {
  if (size.value_or(0) == 0 || ftruncate(descriptor.number(), 0) == 0) return absl::OkStatus();
  return SystemError(errno, "Cannot empty " + name);
}

}  // namespace nes
