#include "nes-rpc/channel/channel_sender.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

#include "absl/strings/str_format.h"

namespace nes {
namespace {

class Sender final : public ChannelSender, public std::enable_shared_from_this<Sender> {
 public:
  Sender(std::unique_ptr<SenderLine> line, ChannelEnd end, std::shared_ptr<FrameSupply> supply)
      : line_(std::move(line)), end_(std::move(end)), supply_(std::move(supply)) {}

  void Listen() {
    const std::weak_ptr<Sender> weak = weak_from_this();
    line_->Listen({.on_open = [] {},
                   .on_message =
                       [weak](const proto::Credit& credit) {
                         if (const auto self = weak.lock()) self->OnCredit(credit);
                       },
                   .on_closed =
                       [weak](const absl::Status& reason) {
                         if (const auto self = weak.lock()) self->OnClosed(reason);
                       }});
  }

  void Start(std::function<void()> on_change) override {
    const std::scoped_lock lock(mutex_);
    on_change_ = std::move(on_change);
    line_->Dial();
  }

  void Pump() override {
    std::unique_lock lock(mutex_);
    SendWithinCredit();
    if (!status_.ok()) Notify(lock);
  }

  absl::Status status() const override {
    const std::scoped_lock lock(mutex_);
    return status_;
  }

  bool is_satisfied() const override { return is_satisfied_; }

 private:
  void SendWithinCredit() {
    while (is_open_ && status_.ok() && sent_ < consumed_ + kChannelCredit &&
           supply_->Claim(sent_ + 1)) {
      absl::StatusOr<proto::Frame> frame = supply_->Read(++sent_);
      status_ = frame.status();
      if (!status_.ok()) return;
      frame->set_sequence(sent_);
      has_sent_last_ = frame->last();
      line_->Send(*std::move(frame));
    }
  }

  void Resume(const proto::Credit& first) {
    sent_ = first.received();
    consumed_ = first.consumed();
    if (sent_ < supply_->released() || sent_ > supply_->available()) {
      status_.Update(absl::DataLossError(absl::StrFormat(
          "This worker and %s disagree on what has been delivered, so one of their data "
          "directories has lost data or is an older copy. Submit the query anew.",
          end_.peer)));
    }
    supply_->SetReachable(true);
    line_->Send({});
  }

  void OnCredit(const proto::Credit& credit) {
    std::unique_lock lock(mutex_);
    if (!std::exchange(is_open_, true)) Resume(credit);
    if (status_.ok()) {
      consumed_ = std::min(std::max<uint64_t>(credit.consumed(), consumed_), sent_);
      supply_->Release(std::min<uint64_t>(credit.committed(), consumed_));
    }
    if (credit.is_satisfied()) is_satisfied_ = true;
    SendWithinCredit();
    Notify(lock);
  }

  void OnClosed(const absl::Status& reason) {
    std::unique_lock lock(mutex_);
    is_open_ = false;
    supply_->SetReachable(false);
    if (end_.is_durable || (has_sent_last_ && consumed_ == sent_)) return;
    status_.Update(end_.LinkIsDown("to", reason));
    Notify(lock);
  }

  void Notify(std::unique_lock<std::mutex>& lock) const {
    const std::function<void()> on_change = on_change_;
    lock.unlock();
    if (on_change) on_change();
  }

  const std::unique_ptr<SenderLine> line_;
  const ChannelEnd end_;
  const std::shared_ptr<FrameSupply> supply_;
  std::atomic<bool> is_satisfied_ = false;

  mutable std::mutex mutex_;
  std::function<void()> on_change_;
  uint64_t sent_ = 0;
  uint64_t consumed_ = 0;
  bool is_open_ = false;  // The receiver has said where to go on.
  bool has_sent_last_ = false;
  absl::Status status_;
};

}  // namespace

std::shared_ptr<ChannelSender> ChannelSender::Open(std::unique_ptr<SenderLine> line, ChannelEnd end,
                                                   std::shared_ptr<FrameSupply> supply) {
  auto sender = std::make_shared<Sender>(std::move(line), std::move(end), std::move(supply));
  sender->Listen();
  return sender;
}

}  // namespace nes
