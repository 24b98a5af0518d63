#include "nes-worker/links/frame_store.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <utility>

#include "nes-common/status.h"

namespace nes {
namespace {

void WriteProgress(const Progress& progress, proto::Frame& frame) {
  frame.set_watermark(progress.watermark);
  frame.set_last(progress.ended);
  frame.set_is_cut_off(progress.is_cut_off);
  frame.set_is_live(progress.is_live);
  frame.set_is_suspended(progress.is_suspended);
  if (progress.whole_from != kStartOfTime) frame.set_whole_from(progress.whole_from);
  if (progress.last_watermark != kStartOfTime) frame.set_last_watermark(progress.last_watermark);
  if (progress.silence) frame.set_silent_microseconds(absl::ToInt64Microseconds(*progress.silence));
}

void WriteAge(Instant arrival, proto::Frame& frame) {
  if (arrival == kUnknownInstant) return;
  const auto age = std::chrono::round<std::chrono::microseconds>(SteadyNow() - arrival);
  frame.set_age_microseconds(age.count());
}

class FramesInMemory final : public FrameStore {
 public:
  void SetReader(Wake wake) override { wake_ = std::move(wake); }

  void Add(std::vector<Chunk> chunks, const Progress& progress) override {
    if (chunks.empty()) return;
    const bool has_progressed = std::exchange(progress_, progress) != progress;
    {
      const std::scoped_lock lock(mutex_);
      for (Chunk& chunk : chunks) {
        unsent_.emplace_back().set_batches(std::move(chunk.bytes));
        unreleased_.push_back({.arrival = chunk.arrival, .added = SteadyNow()});
      }
      if (has_progressed) WriteProgress(progress, unsent_.back());
      available_ += chunks.size();
    }
    wake_();
  }

  Backlog backlog() const override {
    const std::scoped_lock lock(mutex_);
    if (available_ - released_ >= kChannelCredit) return Backlog::kFull;
    return available_ > released_ ? Backlog::kSome : Backlog::kNone;
  }

  // Beyond the quickest round trip, which the link's length accounts for.
  double MeasureQueueing(Instant now) const override {
    const std::scoped_lock lock(mutex_);
    if (unreleased_.empty() || !least_round_trip_) return 0;
    return std::max(SecondsBetween(unreleased_.front().added, now) - *least_round_trip_, 0.0);
  }

  uint64_t released() const override {
    const std::scoped_lock lock(mutex_);
    return released_;
  }

  uint64_t available() const override {
    const std::scoped_lock lock(mutex_);
    return available_;
  }

  absl::StatusOr<proto::Frame> Read(uint64_t sequence) override {
    const std::scoped_lock lock(mutex_);
    if (sequence + unsent_.size() != available_ + 1)
      return absl::DataLossError("The receiver asks for a frame out of turn.");
    proto::Frame frame = std::move(unsent_.front());
    if (unsent_.size() <= unreleased_.size())
      WriteAge(unreleased_[unreleased_.size() - unsent_.size()].arrival, frame);
    unsent_.pop_front();
    return frame;
  }

  void Release(uint64_t last) override {
    const std::scoped_lock lock(mutex_);
    released_ = std::max(released_, last);
    for (; !unreleased_.empty() && released_ + unreleased_.size() > available_;
         unreleased_.pop_front()) {
      const double round_trip = SecondsBetween(unreleased_.front().added, SteadyNow());
      least_round_trip_ = std::min(least_round_trip_.value_or(round_trip), round_trip);
    }
  }

 private:
  struct Times {
    Instant arrival;
    Instant added;
  };

  Wake wake_;
  Progress progress_;

  mutable std::mutex mutex_;
  std::deque<proto::Frame> unsent_;
  std::deque<Times> unreleased_;
  std::optional<double> least_round_trip_;
  uint64_t available_ = 0;
  uint64_t released_ = 0;
};

class FramesInOutbox final : public FrameStore {
 public:
  FramesInOutbox(std::shared_ptr<Outbox> outbox, Journal& journal)
      : outbox_(std::move(outbox)), journal_(journal) {}

  void SetReader(Wake wake) override { outbox_->SetReader(std::move(wake)); }
  void SetReachable(bool is_reachable) override { outbox_->SetReachable(is_reachable); }
  Backlog backlog() const override { return outbox_->backlog(); }
  uint64_t released() const override { return outbox_->released(); }
  uint64_t available() const override { return outbox_->committed(); }
  bool Claim(uint64_t sequence) override { return outbox_->Claim(sequence); }

  void Add(std::vector<Chunk> chunks, const Progress& progress) override {
    outbox_->Add(std::move(chunks), progress);
  }

  absl::StatusOr<proto::Frame> Read(uint64_t sequence) override {
    NES_ASSIGN_OR_RETURN(Outbox::Parcel parcel, outbox_->Read(sequence));
    proto::Frame frame;
    frame.set_batches(std::move(parcel.chunk.bytes));
    WriteProgress(parcel.progress, frame);
    WriteAge(parcel.chunk.arrival, frame);
    return frame;
  }

  void Release(uint64_t last) override {
    Transaction transaction;
    outbox_->Release(last, transaction);
    if (!transaction.changes.empty()) journal_.CommitLazily(std::move(transaction));
  }

 private:
  const std::shared_ptr<Outbox> outbox_;
  Journal& journal_;
};

}  // namespace

std::shared_ptr<FrameStore> StoreFramesInMemory() { return std::make_shared<FramesInMemory>(); }

std::shared_ptr<FrameStore> StoreFramesIn(std::shared_ptr<Outbox> outbox, Journal& journal) {
  return std::make_shared<FramesInOutbox>(std::move(outbox), journal);
}

std::optional<Progress> ProgressOf(const proto::Frame& frame) {
  if (!frame.has_watermark()) return std::nullopt;
  Progress progress{.watermark = frame.watermark(),
                    .ended = frame.last(),
                    .is_cut_off = frame.is_cut_off(),
                    .is_live = frame.is_live(),
                    .is_suspended = frame.is_suspended()};
  if (frame.has_whole_from()) progress.whole_from = frame.whole_from();
  if (frame.has_last_watermark()) progress.last_watermark = frame.last_watermark();
  if (frame.has_silent_microseconds()) {
    const uint64_t silence = std::min<uint64_t>(frame.silent_microseconds(), kLargestTime);
    progress.silence = absl::Microseconds(static_cast<int64_t>(silence));
  }
  return progress;
}

Instant ArrivalOf(const proto::Frame& frame) {
  constexpr double kOldestSeconds = 1e8;
  if (!frame.has_age_microseconds()) return kUnknownInstant;
  const double age = static_cast<double>(frame.age_microseconds()) / 1e6;
  return SecondsAfter(SteadyNow(), -std::min(age, kOldestSeconds));
}

}  // namespace nes
