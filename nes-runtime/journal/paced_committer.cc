#include "nes-runtime/journal/paced_committer.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <utility>

#include "boost/asio/io_context.hpp"
#include "boost/asio/steady_timer.hpp"

namespace nes {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Clock::duration kUsualInterval = std::chrono::seconds(1);
constexpr Clock::duration kLongestInterval = std::chrono::seconds(60);

// So many times as long as a cut has taken, the dataflow runs before the next. Output that is
// awaited pays only for the cuts that were made for such output.
constexpr int kLeastRunWhenAwaited = 4;
constexpr int kLeastRun = 20;

// A guess at what a row takes in the log that it would be read from again.
constexpr uint64_t kBytesPerRow = 32;

class PacedCommitter final : public Committer {
 public:
  PacedCommitter(Journal& journal, IoPool& io, std::vector<std::shared_ptr<Outbox>> outboxes,
                 SaveDataflow save, uint64_t state_bytes)
      : journal_(journal),
        outboxes_(std::move(outboxes)),
        save_(std::move(save)),
        timer_(io.context()),
        state_bytes_(state_bytes) {}

  void Start(Wake wake) override { wake_ = std::move(wake); }

  bool IsDue(Epoch epoch) override {
    if (!is_settled()) return false;
    const Clock::time_point due = DueTime(epoch);
    const Clock::time_point now = Clock::now();
    if (due <= now) return true;
    if (alarm_ <= now || due < alarm_) {
      timer_.expires_at(alarm_ = due);
      timer_.async_wait([wake = wake_](boost::system::error_code error) {
        if (!error) wake();
      });
    }
    return false;
  }

  bool is_settled() const override { return *is_settled_; }

  void Commit(Thread& thread, const std::vector<PipelineState>& states) override {
    const Clock::time_point start = Clock::now();
    const bool is_awaited = std::ranges::any_of(
        outboxes_, [](const auto& outbox) { return outbox->pending().is_awaited; });
    Transaction transaction;
    save_(thread, states, transaction);
    state_bytes_ = 0;
    for (const Transaction::Change& change : transaction.changes)
      state_bytes_ += change.value.size();
    for (const std::shared_ptr<Outbox>& outbox : outboxes_) outbox->Commit(transaction);
    *is_settled_ = false;
    transaction.Then([is_settled = is_settled_, wake = wake_] {
      *is_settled = true;
      wake();
    });
    last_cut_ = Clock::now();
    pause_ = last_cut_ - start;
    if (is_awaited) next_awaited_cut_ = last_cut_ + kLeastRunWhenAwaited * pause_;
    journal_.Commit(std::move(transaction));
  }

 private:
  Clock::time_point DueTime(Epoch epoch) const {
    if (epoch.is_last) return last_cut_;
    const bool is_worth_it =
        epoch.rows * kBytesPerRow >= state_bytes_ || state_bytes_ < kSmallState;
    const Clock::duration usual = std::max(kUsualInterval, kLeastRun * pause_);
    Clock::duration interval = is_worth_it ? usual : std::max(usual, kLongestInterval);
    for (const std::shared_ptr<Outbox>& outbox : outboxes_) {
      const Outbox::Pending pending = outbox->pending();
      if (pending.bytes > Outbox::kMostPendingBytes) return last_cut_;
      if (pending.is_awaited) return next_awaited_cut_;
      if (!pending.is_empty) interval = usual;
    }
    return last_cut_ + interval;
  }

  static constexpr uint64_t kSmallState = uint64_t{64} << 10;

  Journal& journal_;
  const std::vector<std::shared_ptr<Outbox>> outboxes_;
  const SaveDataflow save_;
  Wake wake_;
  boost::asio::steady_timer timer_;
  Clock::time_point alarm_;
  Clock::time_point last_cut_ = Clock::now();
  Clock::time_point next_awaited_cut_;
  Clock::duration pause_{};
  uint64_t state_bytes_;
  const std::shared_ptr<std::atomic<bool>> is_settled_ = std::make_shared<std::atomic<bool>>(true);
};

}  // namespace

std::unique_ptr<Committer> MakePacedCommitter(Journal& journal, IoPool& io,
                                              std::vector<std::shared_ptr<Outbox>> outboxes,
                                              SaveDataflow save, uint64_t state_bytes) {
  return std::make_unique<PacedCommitter>(journal, io, std::move(outboxes), std::move(save),
                                          state_bytes);
}

}  // namespace nes
