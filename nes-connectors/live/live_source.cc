#include "nes-connectors/live/live_source.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "boost/asio/io_context.hpp"
#include "boost/asio/post.hpp"

#include "nes-connectors/live/arrival_gauge.h"
#include "nes-connectors/live/ready_block.h"

namespace nes {
namespace {

// Shared with the I/O pool's handlers, which may run after the source is gone.
class LiveReader : public std::enable_shared_from_this<LiveReader> {
 public:
  LiveReader(std::unique_ptr<LiveInput> input, const ConnectorContext& context)
      : io_(context.io),
        block_size_(context.block_size),
        input_(std::move(input)),
        limit_(block_size_),
        connection_(input_->connection()),
        gathered_place_(input_->place()),
        claimed_place_(gathered_place_) {}

  void Start(Wake wake) {
    const std::scoped_lock lock(input_mutex_);
    wake_ = std::move(wake);
    if (input_ != nullptr) input_->Await(Pumping());
  }

  std::optional<Block> Claim() {
    const std::scoped_lock lock(mutex_);
    if (gathered_.empty() && !is_restarting_) {
      if (ending_ == Ending::kMore) return std::nullopt;
      return LastBlock(error_, ending_);
    }
    claimed_place_ = gathered_place_;
    // An error has a block of its own, so that the records before it count.
    Block block = BlockOf(std::exchange(gathered_, {}), error_.ok() ? ending_ : Ending::kMore);
    if (block.size > 0) block.arrival = gauge_.NoteClaim(first_read_, SteadyNow());
    if (std::exchange(is_restarting_, false)) block.ending = Ending::kRestart;
    if (std::exchange(is_paused_, false)) boost::asio::post(io_.context(), Pumping());
    return block;
  }

  void Close() {
    const std::scoped_lock locks(input_mutex_, mutex_);
    input_.reset();
    if (ending_ == Ending::kMore) End(Ending::kDrained);
  }

  Place place() const {
    const std::scoped_lock lock(mutex_);
    return claimed_place_;
  }

  absl::Status Resume(Place place) {
    const std::scoped_lock locks(input_mutex_, mutex_);
    claimed_place_ = place;
    return input_->Resume(std::move(place));
  }

  void SetPollInterval(absl::Duration interval) {
    const std::scoped_lock lock(input_mutex_);
    if (input_ != nullptr) input_->SetPollInterval(interval);
  }

  void LimitBlocks(size_t bytes) {
    const std::scoped_lock lock(mutex_);
    limit_ = std::min(bytes, block_size_);
  }

  Connection connection() const {
    const std::scoped_lock lock(mutex_);
    return connection_;
  }

 private:
  std::function<void()> Pumping() {
    return [self = shared_from_this()] {
      if (self->Pump()) self->wake_();
    };
  }

  // Returns whether there is news for the dataflow.
  bool Pump() {
    const std::scoped_lock input_lock(input_mutex_);
    if (input_ == nullptr) return false;
    std::string bytes;
    const Instant began = SteadyNow();
    const absl::StatusOr<Ending> ending = input_->Read(Room(), bytes);
    const bool has_bytes = !bytes.empty();

    const std::scoped_lock lock(mutex_);
    if (gathered_.empty()) first_read_ = began;
    gathered_ = gathered_.empty() ? std::move(bytes) : std::move(gathered_) + bytes;
    gathered_place_ = input_->place();
    is_restarting_ = ending.ok() && *ending == Ending::kRestart;
    if (ending.value_or(Ending::kEnd) != Ending::kMore && !is_restarting_) {
      input_.reset();
      error_ = ending.status();
      End(Ending::kEnd);
      return true;
    }
    Connection connection = input_->connection();
    const bool was_up = std::exchange(connection_, std::move(connection)).is_up;
    const bool is_full = gathered_.size() >= limit_;
    if (is_full) gauge_.NotePause(SteadyNow());
    is_paused_ = is_restarting_ || is_full;
    if (!is_paused_) input_->Await(Pumping());
    return has_bytes || is_restarting_ || was_up != connection_.is_up;
  }

  size_t Room() const {
    const std::scoped_lock lock(mutex_);
    return std::max(limit_, gathered_.size() + 1) - gathered_.size();
  }

  void End(Ending ending) {
    ending_ = ending;
    if (!connection_.description.empty()) connection_ = {.is_up = false, .description = "closed"};
  }

  IoPool& io_;
  const size_t block_size_;

  // A lock of its own, so that Claim does not wait for a Read.
  std::mutex input_mutex_;
  std::unique_ptr<LiveInput> input_;  // Null after the end.
  Wake wake_;

  mutable std::mutex mutex_;
  size_t limit_;  // For a block.
  ArrivalGauge gauge_;
  Instant first_read_;  // Of the gathered bytes.
  Connection connection_;
  Place gathered_place_;
  Place claimed_place_;
  std::string gathered_;
  Ending ending_ = Ending::kMore;
  absl::Status error_;
  bool is_restarting_ = false;  // The gathered bytes end a stream, so no others may join them.
  bool is_paused_ = false;
};

class LiveSource final : public Source {
 public:
  LiveSource(std::string name, std::shared_ptr<LiveReader> reader)
      : name_(std::move(name)), reader_(std::move(reader)) {}
  ~LiveSource() override { reader_->Close(); }

  std::string name() const override { return name_; }
  bool is_live() const override { return true; }
  Connection connection() const override { return reader_->connection(); }
  void Start(Wake wake) override { reader_->Start(std::move(wake)); }
  std::optional<Block> Claim() override { return reader_->Claim(); }
  void Drain() override { reader_->Close(); }
  Place place() const override { return reader_->place(); }
  absl::Status Resume(Place place) override { return reader_->Resume(std::move(place)); }
  void SetPollInterval(absl::Duration interval) override { reader_->SetPollInterval(interval); }
  void LimitBlocks(size_t bytes) override { reader_->LimitBlocks(bytes); }

 private:
  std::string name_;
  std::shared_ptr<LiveReader> reader_;
};

}  // namespace

std::unique_ptr<Source> MakeLiveSource(std::string name, std::unique_ptr<LiveInput> input,
                                       const ConnectorContext& context) {
  return std::make_unique<LiveSource>(std::move(name),
                                      std::make_shared<LiveReader>(std::move(input), context));
}

}  // namespace nes
