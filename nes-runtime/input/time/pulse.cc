#include "nes-runtime/input/time/pulse.h"

#include <algorithm>

#include "absl/time/clock.h"

namespace nes {
namespace {

// So this is about how long after its time a window closes, when the clock closes it.
constexpr absl::Duration kPeriod = absl::Milliseconds(100);

}  // namespace

Pulse::Pulse(const plan::Source& source) : keeps_arrival_time_(source.KeepsArrivalTime()) {
  if (!source.event_time || keeps_arrival_time_) return;
  const Options& options = source.connector.options;
  tick_ = source.event_time->window.tick();
  if (options.Has("idle_timeout")) idle_timeout_ = options.GetDuration("idle_timeout");
  if (options.Has("max_clock_skew")) max_skew_ = options.GetDuration("max_clock_skew");
}

std::optional<absl::Duration> Pulse::period() const {
  if (!keeps_arrival_time_ && idle_timeout_ == absl::InfiniteDuration()) return std::nullopt;
  return kPeriod;
}

Pulse::Stamp Pulse::OnBlock() {
  heard_ = Clock::now();
  was_idle_ = false;
  return MakeStamp();
}

std::optional<Pulse::Stamp> Pulse::OnNothing(bool is_connected) {
  const Clock::time_point now = Clock::now();
  if (!is_connected) unreachable_ = now;
  if (absl::FromChrono(now - stamped_) < kPeriod / 2) return std::nullopt;

  const absl::Duration quiet = absl::FromChrono(now - std::max(heard_, unreachable_));
  const bool is_idle = is_connected && quiet >= idle_timeout_;
  if (!keeps_arrival_time_ && !is_idle && !was_idle_) return std::nullopt;
  was_idle_ = is_idle;
  Stamp stamp = MakeStamp();
  if (is_idle) stamp.silence = quiet;
  return stamp;
}

Pulse::Stamp Pulse::MakeStamp() {
  stamped_ = Clock::now();
  const absl::Time now = absl::Now();
  arrival_ = std::max(arrival_, absl::ToUnixMillis(now));
  return {.arrival = arrival_, .latest = (now + max_skew_ - absl::UnixEpoch()) / tick_};
}

}  // namespace nes
