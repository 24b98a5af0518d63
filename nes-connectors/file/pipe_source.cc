#include "nes-connectors/file/pipe_source.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <mutex>
#include <utility>

#include "boost/asio/io_context.hpp"
#include "boost/asio/posix/stream_descriptor.hpp"

#include "nes-common/status.h"

namespace nes {
namespace {

using Descriptor = boost::asio::posix::stream_descriptor;

// Shared with the I/O pool's handler, which may run after the source is gone.
class PipeReader : public std::enable_shared_from_this<PipeReader> {
 public:
  PipeReader(Descriptor descriptor, size_t block_size)
      : descriptor_(std::move(descriptor)), block_size_(block_size) {}

  void Start(Wake wake) {
    const std::scoped_lock lock(mutex_);
    wake_ = std::move(wake);
    WaitIfWanted();
  }

  std::optional<Block> Claim() {
    const std::scoped_lock lock(mutex_);
    if (gathered_.empty() && ending_ == Ending::kMore) return std::nullopt;
    Block block{.size = gathered_.size(), .ending = ending_};
    block.read = [bytes = std::exchange(gathered_, {}), error = error_](char* destination) {
      std::ranges::copy(bytes, destination);
      return error;
    };
    WaitIfWanted();
    return block;
  }

  void Close() {
    const std::scoped_lock lock(mutex_);
    if (ending_ == Ending::kMore) ending_ = Ending::kDrained;
    const FileDescriptor closing(descriptor_.release());  // Releasing also cancels the wait.
  }

 private:
  bool WantsBytes() const { return ending_ == Ending::kMore && gathered_.size() < block_size_; }

  // Waits before it reads, because a named pipe reads as ended until its first writer comes.
  void WaitIfWanted() {
    if (!WantsBytes() || std::exchange(is_waiting_, true)) return;
    descriptor_.async_wait(
        Descriptor::wait_read,
        [self = shared_from_this()](boost::system::error_code error) { self->OnReadable(error); });
  }

  void OnReadable(boost::system::error_code error) {
    {
      const std::scoped_lock lock(mutex_);
      is_waiting_ = false;
      if (ending_ != Ending::kMore) return;
      if (error) Fail(error.value());
      ReadAvailable();
      WaitIfWanted();
    }
    wake_();
  }

  void ReadAvailable() {
    std::array<char, size_t{64} << 10> buffer;
    while (WantsBytes()) {
      const size_t room = std::min(buffer.size(), block_size_ - gathered_.size());
      const ssize_t size = read(descriptor_.native_handle(), buffer.data(), room);
      if (size > 0) {
        gathered_.append(buffer.data(), size);
      } else if (size == 0) {
        ending_ = Ending::kEnd;
      } else if (errno == EAGAIN) {
        return;
      } else if (errno != EINTR) {
        Fail(errno);
      }
    }
  }

  void Fail(int error_number) {
    error_ = SystemError(error_number, "Cannot read");
    ending_ = Ending::kEnd;
  }

  std::mutex mutex_;
  Descriptor descriptor_;
  const size_t block_size_;
  Wake wake_;
  std::string gathered_;
  Ending ending_ = Ending::kMore;
  absl::Status error_;
  bool is_waiting_ = false;
};

class PipeSource final : public Source {
 public:
  PipeSource(std::string name, std::shared_ptr<PipeReader> reader)
      : name_(std::move(name)), reader_(std::move(reader)) {}
  ~PipeSource() override { reader_->Close(); }

  std::string name() const override { return name_; }
  bool is_live() const override { return true; }
  void Start(Wake wake) override { reader_->Start(std::move(wake)); }
  std::optional<Block> Claim() override { return reader_->Claim(); }
  void Drain() override { reader_->Close(); }

 private:
  std::string name_;
  std::shared_ptr<PipeReader> reader_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Source>> OpenPipeSource(std::string name, FileDescriptor descriptor,
                                                       const ConnectorContext& context) {
  Descriptor watched(context.io.context());
  boost::system::error_code error;
  if (watched.assign(descriptor.number(), error)) {
    return SystemError(error.value(), "Cannot watch '" + name + "'");
  }
  descriptor.Release();
  return std::make_unique<PipeSource>(
      std::move(name), std::make_shared<PipeReader>(std::move(watched), context.block_size));
}

}  // namespace nes
