#include "nes-rpc/channel/channel_receiver.h"

#include <deque>
#include <mutex>
#include <utility>

#include "absl/strings/str_cat.h"

#include "grpc/channel.grpc.pb.h"
#include "nes-rpc/stream.h"

namespace nes {
namespace {

using ReceiverStream = Stream<proto::Frame, proto::Credit>;

class Receiver final : public ChannelReceiver,
                       public Callee<proto::Frame, proto::Credit>,
                       public std::enable_shared_from_this<Receiver> {
 public:
  Receiver(Endpoint& endpoint, ChannelEnd end) : endpoint_(endpoint), end_(std::move(end)) {}

  // After the last frame the sender knows that all is well from its credit. Hanging up could lose
  // that, so a dialler leaves it to the sender.
  ~Receiver() override {
    const bool is_done = has_last_ && consumed_ == received_;
    if (stream_ != nullptr && !(is_done && end_.address))
      stream_->Close(absl::CancelledError("The receiver has ended."));
  }

  void Answer(const std::shared_ptr<ReceiverStream>& stream, proto::Frame first) override {
    stream->SetHandlers(MakeHandlers());
    {
      const std::scoped_lock lock(mutex_);
      stream_ = stream;
    }
    OnFrame(std::move(first));
  }

  void Start(std::function<void()> on_change) override {
    const std::scoped_lock lock(mutex_);
    on_change_ = std::move(on_change);
    if (!end_.address) return;
    stream_ = ReceiverStream::Dial(endpoint_, *end_.address,
                                   &proto::Channels::Stub::PrepareAsyncFetch, MakeHandlers());
    if (stream_ == nullptr) {
      status_ = absl::CancelledError("Shutting down.");
      return;
    }
    proto::Credit first;
    end_.WriteName(first);
    stream_->Send(std::move(first));
  }

  absl::StatusOr<std::optional<proto::Frame>> Take() override {
    const std::scoped_lock lock(mutex_);
    if (frames_.empty()) {
      if (!status_.ok()) return status_;
      return std::nullopt;
    }
    proto::Frame frame = std::move(frames_.front());
    frames_.pop_front();
    return frame;
  }

  void Consume(uint64_t sequence) override {
    const std::scoped_lock lock(mutex_);
    consumed_ = sequence;
    SendCredit();
  }

  // A sender that has yet to dial learns of it with the credit for its first frame.
  void Dismiss() override {
    const std::scoped_lock lock(mutex_);
    is_satisfied_ = true;
    if (stream_ != nullptr) SendCredit();
  }

 private:
  ReceiverStream::Handlers MakeHandlers() {
    return {.on_message =
                [weak = weak_from_this()](proto::Frame frame) {
                  if (const auto self = weak.lock()) self->OnFrame(std::move(frame));
                },
            .on_closed =
                [weak = weak_from_this()](const absl::Status& reason) {
                  if (const auto self = weak.lock()) self->OnClosed(reason);
                }};
  }

  void SendCredit() {
    proto::Credit credit;
    credit.set_consumed(consumed_);
    credit.set_is_satisfied(is_satisfied_);
    stream_->Send(std::move(credit));
  }

  void OnFrame(proto::Frame frame) {
    std::unique_lock lock(mutex_);
    if (has_last_ || !status_.ok()) return;
    if (frame.sequence() != received_ + 1 || frame.sequence() > consumed_ + kChannelCredit) {
      status_ = absl::DataLossError(absl::StrCat(end_.peer, " sent a frame out of turn."));
    } else {
      ++received_;
      has_last_ = frame.last();
      frames_.push_back(std::move(frame));
    }
    Notify(lock);
  }

  void OnClosed(const absl::Status& reason) {
    std::unique_lock lock(mutex_);
    if (has_last_) return;
    status_.Update(end_.LinkIsDown("from", reason));
    Notify(lock);
  }

  void Notify(std::unique_lock<std::mutex>& lock) {
    const std::function<void()> on_change = on_change_;
    lock.unlock();
    if (on_change) on_change();
  }

  Endpoint& endpoint_;
  const ChannelEnd end_;
  std::mutex mutex_;
  std::function<void()> on_change_;
  std::shared_ptr<ReceiverStream> stream_;
  std::deque<proto::Frame> frames_;
  uint64_t received_ = 0;
  uint64_t consumed_ = 0;
  bool has_last_ = false;
  bool is_satisfied_ = false;
  absl::Status status_;
};

}  // namespace

std::shared_ptr<ChannelReceiver> ChannelReceiver::Open(ChannelService& service,
                                                       const ChannelEnd& end) {
  auto receiver = std::make_shared<Receiver>(service.endpoint(), end);
  if (!end.address)
    service.Expect(end, std::weak_ptr<Callee<proto::Frame, proto::Credit>>(receiver));
  return receiver;
}

}  // namespace nes
