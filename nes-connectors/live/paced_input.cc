#include "nes-connectors/live/paced_input.h"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <utility>

#include "boost/asio/io_context.hpp"
#include "boost/asio/steady_timer.hpp"

#include "nes-common/status.h"

namespace nes {
namespace {

using Clock = std::chrono::steady_clock;

// Keeps a rounding error, as in 100 * 0.07, from making one more row due.
constexpr double kRoundingSlack = 1e-6;

class PacedInput final : public LiveInput {
 public:
  PacedInput(std::unique_ptr<RowSupply> rows, Pace pace, IoPool& io)
      : rows_(std::move(rows)), pace_(std::move(pace)), timer_(io.context()) {}

  void Await(std::function<void()> on_ready) override {
    if (!start_) start_ = Clock::now() - absl::ToChronoNanoseconds(elapsed_);
    const absl::Duration wait =
        is_behind_ ? absl::ZeroDuration() : std::min(pace_.tick, pace_.runtime - Elapsed());
    timer_.expires_after(absl::ToChronoNanoseconds(wait));
    timer_.async_wait([on_ready = std::move(on_ready)](boost::system::error_code) { on_ready(); });
  }

  absl::StatusOr<Ending> Read(size_t room, std::string& bytes) override {
    const absl::Duration elapsed = elapsed_ = std::min(Elapsed(), pace_.runtime);
    const double due = pace_.rows_by(absl::ToDoubleSeconds(elapsed)) - kRoundingSlack;
    for (; static_cast<double>(sent_) < due && bytes.size() < room; ++sent_) {
      NES_ASSIGN_OR_RETURN(const Ending ending, rows_->AppendRow(bytes));
      if (ending != Ending::kMore) return ending;
    }
    is_behind_ = static_cast<double>(sent_) < due;
    return elapsed == pace_.runtime ? Ending::kEnd : Ending::kMore;
  }

  Place place() const override {
    return {.numbers = {static_cast<int64_t>(sent_), absl::ToInt64Nanoseconds(elapsed_)}};
  }

  // The clock has stood still meanwhile.
  absl::Status Resume(Place place) override {
    elapsed_ = absl::Nanoseconds(place.Pop());
    std::string skipped;
    for (const uint64_t sent = place.Pop(); sent_ < sent; ++sent_) {
      skipped.clear();
      NES_RETURN_IF_ERROR(rows_->AppendRow(skipped).status());
    }
    return absl::OkStatus();
  }

 private:
  absl::Duration Elapsed() const { return absl::FromChrono(Clock::now() - *start_); }

  std::unique_ptr<RowSupply> rows_;
  Pace pace_;
  boost::asio::steady_timer timer_;
  std::optional<Clock::time_point> start_;
  absl::Duration elapsed_;  // At the last Read.
  uint64_t sent_ = 0;
  bool is_behind_ = true;
};

}  // namespace

std::unique_ptr<LiveInput> PaceRows(std::unique_ptr<RowSupply> rows, Pace pace, IoPool& io) {
  return std::make_unique<PacedInput>(std::move(rows), std::move(pace), io);
}

}  // namespace nes
