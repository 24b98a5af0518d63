#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "absl/time/time.h"

#include "nes-plan/operators/source.h"

namespace nes {

// What the worker's clock means to one source: when its rows arrive, how far ahead their times may
// be, and whether it has fallen idle. A source whose progress follows the clock needs a heartbeat,
// an empty block, while it is silent. Not safe for concurrent use.
class Pulse {
 public:
  // What goes with one block.
  struct Stamp {
    Ticks arrival = 0;                      // In milliseconds. It never goes back.
    Ticks latest = kEndOfTime;              // Rows with a later time are from the future.
    std::optional<absl::Duration> silence;  // If the source is idle.
  };

  explicit Pulse(const plan::Source& source);

  // How often to ask for a heartbeat. Nothing if there is never one.
  std::optional<absl::Duration> period() const;

  // The source has delivered a block.
  Stamp OnBlock();

  // The source has nothing to deliver. Returns a stamp if a heartbeat is due.
  std::optional<Stamp> OnNothing(bool is_connected);

  absl::Duration silence() const { return absl::FromChrono(Clock::now() - heard_); }

 private:
  using Clock = std::chrono::steady_clock;

  Stamp MakeStamp();

  const bool keeps_arrival_time_;
  absl::Duration tick_ = absl::Milliseconds(1);
  absl::Duration idle_timeout_ = absl::InfiniteDuration();
  absl::Duration max_skew_ = absl::InfiniteDuration();

  Clock::time_point heard_ = Clock::now();  // The last block.
  Clock::time_point unreachable_ = heard_;  // When the source was last seen disconnected.
  Clock::time_point stamped_ = heard_;
  Ticks arrival_ = 0;
  bool was_idle_ = false;
};

}  // namespace nes
