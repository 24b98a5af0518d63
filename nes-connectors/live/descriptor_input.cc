#include "nes-connectors/live/descriptor_input.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include "boost/asio/io_context.hpp"
#include "boost/asio/posix/stream_descriptor.hpp"

#include "nes-common/status.h"

namespace nes {
namespace {

using Descriptor = boost::asio::posix::stream_descriptor;

class DescriptorInput final : public LiveInput {
 public:
  explicit DescriptorInput(Descriptor descriptor) : descriptor_(std::move(descriptor)) {}

  // The wait before the first Read matters: a named pipe reads as ended until a writer comes. If
  // the wait fails, Read finds out why.
  void Await(std::function<void()> on_ready) override {
    descriptor_.async_wait(Descriptor::wait_read, [on_ready = std::move(on_ready)](
                                                      boost::system::error_code) { on_ready(); });
  }

  absl::StatusOr<Ending> Read(size_t room, std::string& bytes) override {
    std::array<char, size_t{64} << 10> buffer;
    while (bytes.size() < room) {
      const size_t wanted = std::min(buffer.size(), room - bytes.size());
      const ssize_t size = read(descriptor_.native_handle(), buffer.data(), wanted);
      if (size == 0) return Ending::kEnd;
      if (size > 0) {
        bytes.append(buffer.data(), size);
      } else if (errno == EAGAIN) {
        break;
      } else if (errno != EINTR) {
        return SystemError(errno, "Cannot read");
      }
    }
    return Ending::kMore;
  }

 private:
  Descriptor descriptor_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<LiveInput>> WatchDescriptor(FileDescriptor descriptor, IoPool& io) {
  Descriptor watched(io.context());
  boost::system::error_code error;
  if (watched.assign(descriptor.number(), error)) {
    return SystemError(error.value(), "Cannot wait for input");
  }
  descriptor.Release();
  return std::make_unique<DescriptorInput>(std::move(watched));
}

}  // namespace nes
