#include "nes-connectors/live/inbox.h"

#include <algorithm>
#include <utility>

#include "nes-connectors/live/ready_block.h"

namespace nes {

void Inbox::Put(Delivery delivery) {
  {
    const std::scoped_lock lock(mutex_);
    if (ending_ != Ending::kMore) return;
    bytes_ += delivery.bytes.size();
    deliveries_.push_back(std::move(delivery));
    arrivals_.push_back(SteadyNow());
    if (bytes_ >= limit_) gauge_.NotePause(arrivals_.back());
  }
  wake_();
}

bool Inbox::has_room() const {
  const std::scoped_lock lock(mutex_);
  return bytes_ < limit_;
}

void Inbox::OnRoom(std::function<void()> on_room) {
  std::unique_lock lock(mutex_);
  if (bytes_ >= limit_) return on_room_.push_back(std::move(on_room));
  lock.unlock();
  on_room();
}

void Inbox::Show(Connection connection) {
  {
    const std::scoped_lock lock(mutex_);
    if (ending_ != Ending::kMore) return;
    connection_ = std::move(connection);
  }
  wake_();
}

void Inbox::End(const absl::Status& status) {
  Close(Ending::kEnd, status);
  wake_();
}

void Inbox::Close(Ending ending, const absl::Status& status) {
  const std::scoped_lock lock(mutex_);
  if (ending_ != Ending::kMore) return;
  ending_ = ending;
  error_ = status;
  connection_ = {.is_up = false, .description = "closed"};
}

std::optional<Block> Inbox::Claim() {
  std::unique_lock lock(mutex_);
  if (deliveries_.empty()) {
    if (ending_ == Ending::kMore) return std::nullopt;
    return LastBlock(error_, ending_);
  }
  const Instant now = SteadyNow();
  const Instant arrival = gauge_.NoteClaim(arrivals_.front(), now);
  Block block = Gather();
  block.arrival = arrival;
  if (bytes_ >= limit_) {
    gauge_.NotePause(now);
    return block;
  }
  const std::vector<std::function<void()>> waiting = std::exchange(on_room_, {});
  lock.unlock();
  for (const std::function<void()>& on_room : waiting) on_room();
  return block;
}

Block Inbox::Gather() {
  std::string bytes;
  Ending ending = Ending::kMore;
  std::vector<Receipt> receipts;
  for (; !deliveries_.empty() && bytes.size() < limit_ && ending == Ending::kMore;
       deliveries_.pop_front()) {
    Delivery& next = deliveries_.front();
    arrivals_.pop_front();
    bytes = bytes.empty() ? std::move(next.bytes) : std::move(bytes) + next.bytes;
    if (next.is_document) ending = Ending::kRestart;
    if (next.place) place_ = *std::move(next.place);
    if (next.receipt) receipts.push_back(std::move(next.receipt));
  }
  bytes_ -= bytes.size();
  Block block = BlockOf(std::move(bytes), ending);
  if (receipts.empty()) return block;
  block.receipt = [receipts = std::move(receipts)] {
    for (const Receipt& receipt : receipts) receipt();
  };
  return block;
}

class PushedSource final : public Source {
 public:
  PushedSource(std::string name, Producer producer, size_t block_size, bool is_live)
      : name_(std::move(name)),
        is_live_(is_live),
        producer_(std::move(producer)),
        inbox_(std::make_shared<Inbox>(block_size)) {}

  ~PushedSource() override { Close(); }

  std::string name() const override { return name_; }
  bool is_live() const override { return is_live_; }
  std::optional<Block> Claim() override { return inbox_->Claim(); }
  void Drain() override { Close(); }

  void Start(Wake wake) override {
    inbox_->wake_ = std::move(wake);
    if (!stop_.stop_requested())
      std::exchange(producer_, nullptr)(inbox_, place(), stop_.get_token());
  }

  Connection connection() const override {
    const std::scoped_lock lock(inbox_->mutex_);
    return inbox_->connection_;
  }

  void LimitBlocks(size_t bytes) override {
    const std::scoped_lock lock(inbox_->mutex_);
    inbox_->limit_ = std::min(bytes, inbox_->block_size_);
  }

  Place place() const override {
    const std::scoped_lock lock(inbox_->mutex_);
    return inbox_->place_;
  }

  absl::Status Resume(Place place) override {
    const std::scoped_lock lock(inbox_->mutex_);
    inbox_->place_ = std::move(place);
    return absl::OkStatus();
  }

 private:
  void Close() {
    inbox_->Close(Ending::kDrained, absl::OkStatus());
    stop_.request_stop();
  }

  const std::string name_;
  const bool is_live_;
  Producer producer_;
  const std::shared_ptr<Inbox> inbox_;
  std::stop_source stop_;
};

std::unique_ptr<Source> MakePushedSource(std::string name, Producer producer,
                                         const ConnectorContext& context, bool is_live) {
  return std::make_unique<PushedSource>(std::move(name), std::move(producer), context.block_size,
                                        is_live);
}

}  // namespace nes
