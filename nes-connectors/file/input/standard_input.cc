#include "nes-connectors/file/input/standard_input.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <utility>

#include "boost/asio/io_context.hpp"
#include "boost/asio/posix/stream_descriptor.hpp"
#include "boost/asio/post.hpp"

#include "nes-common/status.h"

namespace nes {
namespace {

std::atomic<bool> is_reserved = false;

using Descriptor = boost::asio::posix::stream_descriptor;

std::atomic<bool> is_watched = false;

absl::Status CannotRead(int error_number) {
  return SystemError(error_number, "Cannot read <stdin>");
}

bool IsReadable() {
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  return poll(&input, 1, 0) > 0;
}

// Asio sets O_NONBLOCK on whatever it waits for. So it is given a proxy: an epoll instance, which
// is readable when standard input is. The reads could block, and therefore follow a poll.
class StandardInput final : public LiveInput {
 public:
  explicit StandardInput(IoPool& io) : proxy_(io.context()) {}
  ~StandardInput() override { is_watched = false; }

  absl::Status MakeProxy() {
    FileDescriptor proxy(epoll_create1(EPOLL_CLOEXEC));
    if (proxy.number() < 0) return CannotRead(errno);
    epoll_event interest{.events = EPOLLIN};
    if (epoll_ctl(proxy.number(), EPOLL_CTL_ADD, STDIN_FILENO, &interest) != 0) {
      // A device such as /dev/null cannot be waited for, because it is always ready.
      return errno == EPERM ? absl::OkStatus() : CannotRead(errno);
    }
    boost::system::error_code error;
    if (proxy_.assign(proxy.number(), error)) return CannotRead(error.value());
    proxy.Release();
    return absl::OkStatus();
  }

  void Await(std::function<void()> on_ready) override {
    if (!proxy_.is_open()) {
      boost::asio::post(proxy_.get_executor(), std::move(on_ready));
      return;
    }
    proxy_.async_wait(Descriptor::wait_read,
                      [on_ready = std::move(on_ready)](boost::system::error_code) { on_ready(); });
  }

  absl::StatusOr<Ending> Read(size_t room, std::string& bytes) override {
    std::array<char, size_t{64} << 10> buffer;
    while (bytes.size() < room && IsReadable()) {
      const size_t wanted = std::min(buffer.size(), room - bytes.size());
      const ssize_t size = read(STDIN_FILENO, buffer.data(), wanted);
      if (size == 0) return Ending::kEnd;
      if (size > 0) {
        bytes.append(buffer.data(), size);
      } else if (errno != EAGAIN && errno != EINTR) {
        return SystemError(errno, "Cannot read");
      }
    }
    return Ending::kMore;
  }

 private:
  Descriptor proxy_;
};

// Opened anew where that is allowed, since a lock on the shell's own descriptor would outlast us.
absl::StatusOr<LockedFile> Reopen() {
  absl::StatusOr<LockedFile> file = LockedFile::Open(FileRoot(), "/dev/stdin", O_RDONLY);
  if (file.ok() || absl::IsResourceExhausted(file.status())) return file;
  FileDescriptor copy(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
  struct stat status{};
  if (copy.number() < 0 || fstat(copy.number(), &status) != 0) return CannotRead(errno);
  return LockedFile{.descriptor = std::move(copy), .size = status.st_size};
}

}  // namespace

void ReserveStandardInput() { is_reserved = true; }

absl::StatusOr<bool> IsStandardInputLive(const FileRoot& files) {
  if (is_reserved) {
    return InvalidInput(
        "Standard input carries the SQL, so it cannot carry data too. Name a file, or use `nebuli "
        "run -e`.");
  }
  if (files.is_confined()) {
    return absl::PermissionDeniedError(
        "'-' is standard input, which a worker that is confined by --files does not read. Name a "
        "file or a named pipe in its folder, or use `nebuli run` without a server.");
  }
  // If it was closed at the start, its number has gone to a descriptor of our own, and only those
  // are closed on exec.
  struct stat status{};
  const bool is_inherited = fcntl(STDIN_FILENO, F_GETFD) == 0 && fstat(STDIN_FILENO, &status) == 0;
  const mode_t mode = is_inherited ? status.st_mode : 0;
  if (S_ISREG(mode)) return false;
  if (S_ISFIFO(mode) || S_ISSOCK(mode) || S_ISCHR(mode)) return true;
  return InvalidInput("<stdin> is closed, or is no file. Pipe the data in, or name a file.");
}

absl::StatusOr<FileExtent> OpenRedirectedFile() {
  const off_t offset = lseek(STDIN_FILENO, 0, SEEK_CUR);
  if (offset < 0) return CannotRead(errno);
  NES_ASSIGN_OR_RETURN(LockedFile file, Reopen());
  if (lseek(file.descriptor.number(), offset, SEEK_SET) < 0) return CannotRead(errno);
  const uint64_t start = std::min<uint64_t>(offset, *file.size);
  return FileExtent{.file = std::move(file), .offset = start};
}

absl::StatusOr<std::unique_ptr<LiveInput>> WatchStandardInput(IoPool& io) {
  if (is_watched.exchange(true)) {
    return absl::ResourceExhaustedError(
        "<stdin> is being read already, and each reader would get only part of it. Use it once, or "
        "save it to a file first.");
  }
  auto input = std::make_unique<StandardInput>(io);
  NES_RETURN_IF_ERROR(input->MakeProxy());
  return input;
}

}  // namespace nes
