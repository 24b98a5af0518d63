#pragma once

#include <algorithm>
#include <optional>

#include "nes-common/time/window.h"
#include "nes-operators/saved_state.h"

namespace nes {

// Steps through the windows that hold any slice, in order, however many empty ones lie between.
class WindowSweep {
 public:
  explicit WindowSweep(const Window& window) : window_(window) {}

  // The next window, if `watermark` has closed it. `oldest` is the start of the oldest slice that
  // is still needed.
  std::optional<Period> Next(Ticks oldest, Ticks watermark) const {
    const Period next = window_.FirstEndingAfter(std::max(oldest, passed_end_));
    return next.end <= watermark ? std::optional(next) : std::nullopt;
  }

  // Moves on from what Next gave. Slices before the returned time are no longer needed.
  Ticks Pass(Period passed) {
    passed_end_ = passed.end;
    return window_.overlaps() ? passed.start + window_.advance : passed.end;
  }

  void Save(StateWriter& writer) const { writer.WriteNumber(passed_end_); }
  void Restore(StateReader& reader) { passed_end_ = reader.ReadNumber(); }

 private:
  const Window window_;
  Ticks passed_end_ = kStartOfTime;
};

inline Ticks BoundOf(Period period, Bound bound) {
  return bound == Bound::kStart ? period.start : period.end;
}

}  // namespace nes
