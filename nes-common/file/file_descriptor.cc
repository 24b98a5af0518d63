#include "nes-common/file/file_descriptor.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <climits>
#include <cstdlib>
#include <mutex>
#include <string>

#include "absl/strings/str_cat.h"

#include "nes-common/program/long_wait.h"
#include "nes-common/program/transient_line.h"
#include "nes-common/status.h"

namespace nes {
namespace {

constexpr std::chrono::milliseconds kStopCheck(100);
constexpr std::chrono::milliseconds kShortWait(5);

absl::Status Interrupted() { return absl::CancelledError("The write was interrupted."); }

absl::Status AwaitWritable(int descriptor, const std::stop_token& stop) {
  pollfd writable{.fd = descriptor, .events = POLLOUT};
  for (auto wait = kShortWait; poll(&writable, 1, static_cast<int>(wait.count())) <= 0;
       wait = kStopCheck) {
    AnnounceLongWait();
    if (stop.stop_requested()) return Interrupted();
  }
  return absl::OkStatus();
}

bool IsRegularFile(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
}

}  // namespace

FileDescriptor::~FileDescriptor() {
  if (number_ >= 0) close(number_);
}

absl::StatusOr<FileDescriptor> OpenNamelessFile() {
  const char* folder = std::getenv("TMPDIR");
  std::string path = absl::StrCat(folder == nullptr ? "/tmp" : folder, "/nes-XXXXXX");
  FileDescriptor file(mkostemp(path.data(), O_CLOEXEC));
  if (file.number() < 0) return SystemError(errno, "Cannot make a temporary file in $TMPDIR");
  unlink(path.c_str());
  return file;
}

absl::StatusOr<std::string> ReadAll(int descriptor, size_t limit, absl::string_view name) {
  std::string text;
  std::array<char, size_t{64} << 10> buffer;
  while (text.size() <= limit) {
    pollfd readable{.fd = descriptor, .events = POLLIN};
    poll(&readable, 1, -1);
    const ssize_t size = read(descriptor, buffer.data(), buffer.size());
    if (size == 0) break;
    if (size > 0) {
      text.append(buffer.data(), size);
    } else if (errno != EINTR && errno != EAGAIN) {
      return SystemError(errno, absl::StrCat("Cannot read ", name));
    }
  }
  return text;
}

absl::Status WriteAll(int descriptor, absl::string_view bytes, absl::string_view name,
                      const std::stop_token& stop) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    const int error = errno;
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (error == EAGAIN) {
      NES_RETURN_IF_ERROR(AwaitWritable(descriptor, stop));
    } else if (error == EPIPE) {
      return absl::AbortedError(absl::StrCat("Nothing reads ", name, " any more."));
    } else if (error != EINTR) {
      return SystemError(error, absl::StrCat("Cannot write to ", name));
    }
  }
  return absl::OkStatus();
}

absl::Status WriteToStandardOutput(absl::string_view bytes, const std::stop_token& stop) {
  static std::timed_mutex mutex;
  std::unique_lock lock(mutex, std::defer_lock);
  while (!lock.try_lock_until(std::chrono::system_clock::now() + kStopCheck)) {
    AnnounceLongWait();
    if (stop.stop_requested()) return Interrupted();
  }
  const TransientLine::Pause pause(STDOUT_FILENO, bytes);
  // Other processes share this descriptor, so it must stay blocking. A writable pipe takes PIPE_BUF
  // bytes without blocking.
  const bool may_block = stop.stop_possible() && !IsRegularFile(STDOUT_FILENO);
  while (!bytes.empty()) {
    if (may_block) NES_RETURN_IF_ERROR(AwaitWritable(STDOUT_FILENO, stop));
    const absl::string_view piece = bytes.substr(0, may_block ? PIPE_BUF : bytes.size());
    NES_RETURN_IF_ERROR(WriteAll(STDOUT_FILENO, piece, "standard output", stop));
    bytes.remove_prefix(piece.size());
  }
  return absl::OkStatus();
}

}  // namespace nes
