#include "nes-rpc/channel/channel_receiver.h"

#include <deque>
#include <map>
#include <mutex>
#include <utility>

#include "absl/strings/str_cat.h"

#include "grpc/channel.grpc.pb.h"
#include "nes-rpc/channel/channel_sender.h"
#include "nes-rpc/stream.h"

namespace nes {
namespace {

using ReceiverStream = Stream<proto::Frame, proto::Credit>;

class Receiver final : public ChannelReceiver, public std::enable_shared_from_this<Receiver> {
 public:
  explicit Receiver(std::string sender) : sender_(std::move(sender)) {}

  // After the last frame the sender knows that all is well from its credit, not from this status.
  ~Receiver() override {
    if (stream_ != nullptr) stream_->Close(absl::CancelledError("The receiver has ended."));
  }

  void Attach(const std::shared_ptr<ReceiverStream>& stream, proto::Frame first) {
    stream->SetHandlers({
        .on_message =
            [weak = weak_from_this()](proto::Frame frame) {
              if (const auto self = weak.lock()) self->OnFrame(std::move(frame));
            },
        .on_closed =
            [weak = weak_from_this()](const absl::Status&) {
              if (const auto self = weak.lock()) self->OnClosed();
            },
    });
    {
      const std::scoped_lock lock(mutex_);
      stream_ = stream;
    }
    OnFrame(std::move(first));
  }

  void Watch(std::function<void()> on_change) override {
    const std::scoped_lock lock(mutex_);
    on_change_ = std::move(on_change);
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
      status_ = absl::DataLossError(absl::StrCat(sender_, " sent a frame out of turn."));
    } else {
      ++received_;
      has_last_ = frame.last();
      frames_.push_back(std::move(frame));
    }
    Notify(lock);
  }

  void OnClosed() {
    std::unique_lock lock(mutex_);
    if (has_last_) return;
    status_.Update(absl::UnavailableError(absl::StrCat("The link from ", sender_, " is down.")));
    Notify(lock);
  }

  void Notify(std::unique_lock<std::mutex>& lock) {
    const std::function<void()> on_change = on_change_;
    lock.unlock();
    if (on_change) on_change();
  }

  const std::string sender_;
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

struct ChannelService::State {
  proto::Channels::AsyncService service;
  std::mutex mutex;
  std::map<std::pair<QueryId, ChannelId>, std::weak_ptr<Receiver>> expected;

  void OnFirstFrame(const std::shared_ptr<ReceiverStream>& stream, proto::Frame frame) {
    std::unique_lock lock(mutex);
    const auto entry = expected.extract({QueryId{frame.query()}, ChannelId{frame.channel()}});
    lock.unlock();
    if (const std::shared_ptr<Receiver> receiver = entry ? entry.mapped().lock() : nullptr) {
      receiver->Attach(stream, std::move(frame));
    } else {
      stream->Close(absl::NotFoundError("No such channel is expected."));
    }
  }
};

ChannelService::ChannelService() : state_(std::make_unique<State>()) {}

ChannelService::~ChannelService() = default;

grpc::Service* ChannelService::service() { return &state_->service; }

void ChannelService::Serve(Endpoint& endpoint) {
  ReceiverStream::Accept(endpoint, state_->service, &proto::Channels::AsyncService::RequestTransfer,
                         [this](const std::shared_ptr<ReceiverStream>& stream) {
                           stream->SetHandlers({.on_message = std::bind_front(&State::OnFirstFrame,
                                                                              state_.get(), stream),
                                                .on_closed = [](const absl::Status&) {
                                                }});
                         });
}

std::shared_ptr<ChannelReceiver> ChannelService::Expect(QueryId query, ChannelId channel,
                                                        std::string sender) {
  auto receiver = std::make_shared<Receiver>(std::move(sender));
  const std::scoped_lock lock(state_->mutex);
  std::erase_if(state_->expected, [](const auto& entry) { return entry.second.expired(); });
  state_->expected[{query, channel}] = receiver;
  return receiver;
}

}  // namespace nes
