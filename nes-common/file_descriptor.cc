#include "nes-common/file_descriptor.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <mutex>

#include "absl/strings/str_cat.h"

#include "nes-common/status.h"

namespace nes {

FileDescriptor::~FileDescriptor() {
  if (number_ >= 0) close(number_);
}

absl::Status WriteAll(int descriptor, absl::string_view bytes, absl::string_view name) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    const int error = errno;
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (error == EAGAIN) {
      pollfd writable{.fd = descriptor, .events = POLLOUT};
      poll(&writable, 1, -1);
    } else if (error == EPIPE) {
      return absl::AbortedError(absl::StrCat("Nothing reads ", name, " any more."));
    } else if (error != EINTR) {
      return SystemError(error, absl::StrCat("Cannot write to ", name));
    }
  }
  return absl::OkStatus();
}

absl::Status WriteToStandardOutput(absl::string_view bytes) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  return WriteAll(STDOUT_FILENO, bytes, "standard output");
}

}  // namespace nes
