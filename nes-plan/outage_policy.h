#pragma once

#include <cstdint>
#include <string>

#include "absl/time/time.h"

namespace nes {

// What a durable query gives up when a link is down for long. By default, nothing.
struct OutagePolicy {
  absl::Duration max_wait = absl::InfiniteDuration();  // Then windows close without the sender.
  std::string rejects;  // A path, or empty. It gets the rows that come too late for that.
  uint64_t rejects_size = 0;
  bool drops_oldest = false;  // At the quota, instead of pushing back.

  bool waits_for_ever() const { return max_wait == absl::InfiniteDuration(); }
  bool gives_up_nothing() const { return waits_for_ever() && !drops_oldest; }
};

}  // namespace nes
