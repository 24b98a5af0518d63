#include "nes-rpc/channel/channel_receiver.h"

#include <deque>
#include <mutex>
#include <utility>

#include "absl/strings/str_cat.h"

#include "nes-common/time/instant.h"
#include "nes-rpc/channel/outage.h"

namespace nes {
namespace {

class Receiver final : public ChannelReceiver, public std::enable_shared_from_this<Receiver> {
 public:
  Receiver(std::unique_ptr<ReceiverLine> line, ChannelEnd end, uint64_t committed)
      : line_(std::move(line)),
        end_(std::move(end)),
        received_(committed),
        consumed_(committed),
        committed_(consumed_) {}

  // After the last frame the sender knows that all is well from its credit.
  ~Receiver() override {
    if (has_last_ && committed_ == received_) line_->Linger();
  }

  void Listen() {
    const auto forward = [&](auto method) {
      return [weak = weak_from_this(), method](auto&&... arguments) {
        if (const auto self = weak.lock())
          std::invoke(method, *self, std::forward<decltype(arguments)>(arguments)...);
      };
    };
    line_->Listen(
        {forward(&Receiver::OnOpen), forward(&Receiver::OnFrame), forward(&Receiver::OnClosed)});
  }

  void Start(std::function<void()> on_change) override {
    const std::scoped_lock lock(mutex_);
    on_change_ = std::move(on_change);
    line_->Dial();
  }

  absl::StatusOr<std::optional<proto::Frame>> Take() override {
    const std::scoped_lock lock(mutex_);
    if (frames_.empty()) {
      if (!status_.ok()) return status_;
      return std::nullopt;
    }
    auto [frame, received] = std::move(frames_.front());
    frames_.pop_front();
    if (frame.has_age_microseconds()) {
      const auto wait = std::chrono::round<std::chrono::microseconds>(SteadyNow() - received);
      frame.set_age_microseconds(frame.age_microseconds() + wait.count());
    }
    return std::move(frame);
  }

  void Consume(uint64_t sequence) override {
    const std::scoped_lock lock(mutex_);
    consumed_ = sequence;
    if (!end_.is_durable) committed_ = sequence;
    SendCredit();
  }

  uint64_t consumed() const override {
    const std::scoped_lock lock(mutex_);
    return consumed_;
  }

  void Commit(uint64_t sequence) override {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(committed_, sequence) != sequence) SendCredit();
  }

  void Dismiss() override {
    const std::scoped_lock lock(mutex_);
    is_satisfied_ = true;
    SendCredit();
  }

  absl::Duration outage() const override {
    const std::scoped_lock lock(mutex_);
    return outage_.length();
  }

 private:
  void SendCredit() {
    proto::Credit credit;
    credit.set_received(received_);
    credit.set_consumed(consumed_);
    credit.set_committed(committed_);
    credit.set_is_satisfied(is_satisfied_);
    line_->Send(std::move(credit));
  }

  void OnOpen() {
    const std::scoped_lock lock(mutex_);
    SendCredit();
  }

  // A frame without a number only answers the first credit.
  void OnFrame(proto::Frame frame) {
    std::unique_lock lock(mutex_);
    outage_.End();
    if (frame.sequence() == 0 || has_last_ || !status_.ok()) return;
    if (frame.sequence() != received_ + 1 || frame.sequence() > consumed_ + kChannelCredit) {
      status_ = absl::DataLossError(absl::StrCat(end_.peer, " sent a frame out of turn."));
    } else {
      ++received_;
      has_last_ = frame.last();
      frames_.emplace_back(std::move(frame), SteadyNow());
    }
    Notify(lock);
  }

  void OnClosed(const absl::Status& reason) {
    std::unique_lock lock(mutex_);
    outage_.Begin();
    if (has_last_) return;
    if (!end_.is_durable) status_.Update(end_.LinkIsDown("from", reason));
    Notify(lock);
  }

  void Notify(std::unique_lock<std::mutex>& lock) {
    const std::function<void()> on_change = on_change_;
    lock.unlock();
    if (on_change) on_change();
  }

  const std::unique_ptr<ReceiverLine> line_;
  const ChannelEnd end_;
  mutable std::mutex mutex_;
  std::function<void()> on_change_;
  std::deque<std::pair<proto::Frame, Instant>> frames_;  // With when each was received.
  uint64_t received_;
  uint64_t consumed_;
  uint64_t committed_;
  Outage outage_;
  bool has_last_ = false;
  bool is_satisfied_ = false;
  absl::Status status_;
};

}  // namespace

std::shared_ptr<ChannelReceiver> ChannelReceiver::Open(std::unique_ptr<ReceiverLine> line,
                                                       ChannelEnd end, uint64_t committed) {
  auto receiver = std::make_shared<Receiver>(std::move(line), std::move(end), committed);
  receiver->Listen();
  return receiver;
}

}  // namespace nes
