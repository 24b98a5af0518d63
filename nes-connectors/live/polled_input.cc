#include "nes-connectors/live/polled_input.h"

#include <chrono>
#include <cstdint>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "boost/asio/io_context.hpp"
#include "boost/asio/post.hpp"
#include "boost/asio/steady_timer.hpp"

namespace nes {
namespace {

using Clock = std::chrono::steady_clock;

class PolledInput final : public LiveInput {
 public:
  PolledInput(Sampler sampler, absl::Duration interval, IoPool& io)
      : sampler_(std::move(sampler)), interval_(interval), io_(io), timer_(io.context()) {}

  void Await(std::function<void()> on_ready) override {
    const Clock::time_point now = Clock::now();
    const Clock::duration interval = absl::ToChronoNanoseconds(interval_);
    if (delivered_ < sample_.size()) return boost::asio::post(io_.context(), std::move(on_ready));
    if (last_due_ && now < *last_due_ + interval) {
      timer_.expires_at(*last_due_ + interval);
      timer_.async_wait([on_ready = std::move(on_ready)](auto /*error*/) { on_ready(); });
      return;
    }
    // It keeps its beat, unless it has missed one.
    last_due_ = last_due_ && now < *last_due_ + 2 * interval ? *last_due_ + interval : now;
    taken_ = std::make_shared<absl::StatusOr<std::string>>();
    sampler_([&context = io_.context(), taken = taken_,
              on_ready = std::move(on_ready)](absl::StatusOr<std::string> sample) {
      *taken = std::move(sample);
      boost::asio::post(context, on_ready);
    });
  }

  absl::StatusOr<Ending> Read(size_t room, std::string& bytes) override {
    if (taken_ != nullptr) Adopt(std::move(*std::exchange(taken_, nullptr)));
    if (delivered_ == sample_.size()) return Ending::kMore;
    bytes = sample_.substr(delivered_, room);
    delivered_ += bytes.size();
    return delivered_ == sample_.size() ? Ending::kRestart : Ending::kMore;
  }

  Connection connection() const override {
    std::string text = absl::StrCat("polled every ", absl::FormatDuration(interval_));
    if (!is_up_)
      return Connection::Failing(absl::StrCat("cannot take a sample: ", failure_.message()));
    if (failures_ > 0) absl::StrAppend(&text, ", ", failures_, " failed: ", failure_.message());
    return {.description = std::move(text)};
  }

  void SetPollInterval(absl::Duration interval) override {
    interval_ = interval;
    timer_.cancel();
  }

 private:
  void Adopt(absl::StatusOr<std::string> sample) {
    is_up_ = sample.ok();
    if (!is_up_) {
      ++failures_;
      failure_ = sample.status();
    }
    sample_ = std::move(sample).value_or("");
    delivered_ = 0;
  }

  const Sampler sampler_;
  absl::Duration interval_;
  IoPool& io_;
  boost::asio::steady_timer timer_;
  std::optional<Clock::time_point> last_due_;
  std::shared_ptr<absl::StatusOr<std::string>> taken_;  // Filled by the time of the next Read.
  std::string sample_;
  size_t delivered_ = 0;
  bool is_up_ = true;
  uint64_t failures_ = 0;
  absl::Status failure_;  // The latest.
};

}  // namespace

std::unique_ptr<LiveInput> Poll(Sampler sampler, absl::Duration interval, IoPool& io) {
  return std::make_unique<PolledInput>(std::move(sampler), interval, io);
}

}  // namespace nes
