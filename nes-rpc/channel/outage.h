#pragma once

#include <chrono>
#include <optional>

#include "absl/time/time.h"

namespace nes {

// For how long a peer has been out of reach. It is so at first. Not safe for concurrent use.
class Outage {
 public:
  // Harmless to repeat.
  void Begin() {
    if (!since_) since_ = Clock::now();
  }

  void End() { since_.reset(); }

  absl::Duration length() const {
    return since_ ? absl::FromChrono(Clock::now() - *since_) : absl::ZeroDuration();
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::optional<Clock::time_point> since_ = Clock::now();
};

}  // namespace nes
