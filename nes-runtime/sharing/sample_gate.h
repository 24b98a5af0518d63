#pragma once

#include "absl/time/time.h"

namespace nes {

// Where one block stands among a polled source's samples.
struct SampleMark {
  bool begins = false;     // It is a sample's first.
  absl::Duration time;     // On a steady clock.
  absl::Duration spacing;  // At which the source was being polled.
};

// Lets one query have a polled source's samples at the interval that it has asked for, however
// often others ask. Each is the nearest there is to its due time, and comes whole.
class SampleGate {
 public:
  explicit SampleGate(absl::Duration interval) : interval_(interval) {}

  absl::Duration interval() const { return interval_; }

  // Call it for each block, in order.
  bool Admits(const SampleMark& mark);

 private:
  absl::Duration interval_;
  absl::Duration due_ = -absl::InfiniteDuration();
  bool is_open_ = false;
};

}  // namespace nes
