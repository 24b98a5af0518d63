#include "nes-rpc/channel/channel_sender.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>
#include <utility>

#include "grpc/channel.grpc.pb.h"
#include "nes-rpc/stream.h"

namespace nes {

using SenderStream = Stream<proto::Credit, proto::Frame>;

// Shared with the stream's handlers, which outlive the sender.
struct ChannelSender::State final : Callee<proto::Credit, proto::Frame>,
                                    std::enable_shared_from_this<State> {
  State(Endpoint& endpoint, ChannelEnd end) : endpoint(endpoint), end(std::move(end)) {}

  Endpoint& endpoint;
  const ChannelEnd end;

  std::mutex mutex;
  std::function<void()> on_change;
  std::shared_ptr<SenderStream> stream;
  std::deque<proto::Frame> waiting;
  uint64_t numbered = 0;
  uint64_t consumed = 0;
  bool has_last = false;
  std::atomic<bool> is_satisfied = false;
  absl::Status status;
  bool is_abandoned = false;

  SenderStream::Handlers MakeHandlers() {
    return {.on_message = std::bind_front(&State::OnCredit, shared_from_this()),
            .on_closed = std::bind_front(&State::OnClosed, shared_from_this())};
  }

  void Answer(const std::shared_ptr<SenderStream>& call, proto::Credit first) override {
    call->SetHandlers(MakeHandlers());
    {
      const std::scoped_lock lock(mutex);
      stream = call;
      if (is_abandoned) stream->Close(absl::CancelledError());
    }
    OnCredit(first);
  }

  void SendWithinCredit() {
    while (stream != nullptr && status.ok() && !waiting.empty() &&
           waiting[0].sequence() <= consumed + kChannelCredit) {
      stream->Send(std::move(waiting[0]));
      waiting.pop_front();
    }
  }

  void OnCredit(const proto::Credit& credit) {
    std::unique_lock lock(mutex);
    consumed = std::clamp<uint64_t>(credit.consumed(), consumed, numbered - waiting.size());
    if (credit.is_satisfied()) is_satisfied = true;
    SendWithinCredit();
    Notify(lock);
  }

  void OnClosed(const absl::Status& reason) {
    std::unique_lock lock(mutex);
    if (has_last && consumed == numbered) return;
    status = end.LinkIsDown("to", reason);
    Notify(lock);
  }

  void Notify(std::unique_lock<std::mutex>& lock) const {
    const std::function<void()> notify = on_change;
    lock.unlock();
    if (notify) notify();
  }
};

ChannelSender::ChannelSender(ChannelService& service, const ChannelEnd& end)
    : state_(std::make_shared<State>(service.endpoint(), end)) {
  if (!end.address) service.Expect(end, std::weak_ptr<Callee<proto::Credit, proto::Frame>>(state_));
}

ChannelSender::~ChannelSender() {
  const std::scoped_lock lock(state_->mutex);
  state_->is_abandoned = true;
  if (state_->stream != nullptr)
    state_->stream->Close(absl::CancelledError("The sender has ended."));
}

void ChannelSender::Start(std::function<void()> on_change) {
  const std::scoped_lock lock(state_->mutex);
  state_->on_change = std::move(on_change);
  if (!state_->end.address) return;
  state_->stream =
      SenderStream::Dial(state_->endpoint, *state_->end.address,
                         &proto::Channels::Stub::PrepareAsyncTransfer, state_->MakeHandlers());
  if (state_->stream == nullptr) state_->status = absl::CancelledError("Shutting down.");
}

size_t ChannelSender::Send(proto::Frame frame) {
  const std::scoped_lock lock(state_->mutex);
  frame.set_sequence(++state_->numbered);
  if (frame.sequence() == 1) state_->end.WriteName(frame);
  const size_t size = frame.ByteSizeLong();
  state_->has_last = frame.last();
  state_->waiting.push_back(std::move(frame));
  state_->SendWithinCredit();
  return size;
}

absl::StatusOr<uint64_t> ChannelSender::unconsumed() const {
  const std::scoped_lock lock(state_->mutex);
  if (!state_->status.ok()) return state_->status;
  return state_->numbered - state_->consumed;
}

bool ChannelSender::is_satisfied() const { return state_->is_satisfied; }

}  // namespace nes
