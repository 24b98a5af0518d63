#pragma once

#include <optional>

#include "absl/time/time.h"

#include "nes-common/time/window.h"

namespace nes {

// How far a stream has come. One that has run out ends with kEndOfTime, which closes all windows.
// One that was stopped ends with the watermark it had, so that no half-filled window comes out.
struct Progress {
  Ticks watermark = kStartOfTime;
  bool ended = false;
  // The greatest watermark that any part of the stream had before it ran out.
  Ticks last_watermark = kStartOfTime;
  // Set while the stream is idle, to how long ago its last row came. It then holds no other stream
  // back, so after it resumes their merged watermark may be lower than before.
  std::optional<absl::Duration> silence;
  // It is idle only since nobody waits for its worker any more. Its rows are yet to come, so the
  // clock does not carry it on, and it has no say beside a stream that is truly idle.
  bool is_cut_off = false;
  bool is_live = false;  // Some source behind it has no end in sight.
  // Some part of it has ended only to go on under its query's next placement.
  bool is_suspended = false;
  // Of partial states that were joined in midstream: the windows that start before this lack some.
  Ticks whole_from = kStartOfTime;

  // That of no stream at all. Merging with it changes nothing.
  static Progress OfNothing() { return {.watermark = kEndOfTime, .ended = true}; }

  // The time that has passed for good: the watermark or, while idle, the time to which the clock
  // has carried it.
  Ticks Time(absl::Duration tick) const;

  void EndSilence() {
    silence.reset();
    is_cut_off = false;
  }

  bool has_ended_for_good() const { return ended && !is_suspended; }
  bool has_ended_for_now() const { return ended && is_suspended; }

  bool operator==(const Progress&) const = default;
};

// The progress of two streams taken together.
Progress Merge(const Progress& one, const Progress& other);

}  // namespace nes
