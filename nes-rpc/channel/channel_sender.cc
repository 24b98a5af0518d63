#include "nes-rpc/channel/channel_sender.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>
#include <utility>

#include "absl/strings/str_format.h"

#include "grpc/channel.grpc.pb.h"
#include "nes-rpc/stream.h"

namespace nes {

using SenderStream = Stream<proto::Credit, proto::Frame>;

// Shared with the stream's handlers, which outlive the sender.
struct ChannelSender::State {
  Destination destination;
  std::function<void()> on_change;

  std::mutex mutex;
  std::shared_ptr<SenderStream> stream;
  std::deque<proto::Frame> waiting;
  uint64_t numbered = 0;
  uint64_t consumed = 0;
  bool has_last = false;
  std::atomic<bool> is_satisfied = false;
  absl::Status status;

  void SendWithinCredit() {
    while (status.ok() && !waiting.empty() && waiting[0].sequence() <= consumed + kChannelCredit) {
      stream->Send(std::move(waiting[0]));
      waiting.pop_front();
    }
  }

  void OnCredit(const proto::Credit& credit) {
    std::unique_lock lock(mutex);
    consumed = std::clamp<uint64_t>(credit.consumed(), consumed, numbered - waiting.size());
    if (credit.is_satisfied()) is_satisfied = true;
    SendWithinCredit();
    lock.unlock();
    on_change();
  }

  void OnClosed(const absl::Status& reason) {
    std::unique_lock lock(mutex);
    if (has_last && consumed == numbered) return;
    status = absl::UnavailableError(absl::StrFormat(
        "The link to %s at %s is down. Check that it runs, and that its --listen address can be "
        "reached from here. (%s)",
        destination.name, destination.address.ToString(), reason.message()));
    lock.unlock();
    on_change();
  }
};

ChannelSender::ChannelSender(Endpoint& endpoint, Destination destination,
                             std::function<void()> on_change)
    : state_(std::make_shared<State>(std::move(destination), std::move(on_change))) {
  const std::scoped_lock lock(state_->mutex);
  state_->stream = SenderStream::Dial(endpoint, state_->destination.address,
                                      &proto::Channels::Stub::PrepareAsyncTransfer,
                                      {.on_message = std::bind_front(&State::OnCredit, state_),
                                       .on_closed = std::bind_front(&State::OnClosed, state_)});
  if (state_->stream == nullptr) state_->status = absl::CancelledError("Shutting down.");
}

ChannelSender::~ChannelSender() {
  if (state_->stream != nullptr) state_->stream->Close(absl::CancelledError());
}

size_t ChannelSender::Send(proto::Frame frame) {
  const std::scoped_lock lock(state_->mutex);
  frame.set_sequence(++state_->numbered);
  if (frame.sequence() == 1) {
    frame.set_query(static_cast<uint64_t>(state_->destination.query));
    frame.set_channel(static_cast<uint32_t>(state_->destination.channel));
  }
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
