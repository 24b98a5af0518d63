#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "absl/time/time.h"
#include "absl/types/span.h"

#include "nes-common/data/batch.h"
#include "nes-common/time/window.h"

namespace nes {

// One source's watermark, and the verdict on which of its rows are late.
//
// Both depend only on the bytes of the source, never on threads or timing. A live source's
// watermark is the greatest time of all earlier rows, less the allowed delay. A file's looks only
// at the rows that end before the last whole MiB at least 16 MiB back, so that a small file may be
// in any order. Safe for concurrent use.
class SourceClock {
 public:
  // Bytes of the source.
  struct Range {
    uint64_t begin = 0;
    uint64_t end = 0;
  };

  struct Verdict {
    Ticks watermark = kStartOfTime;  // Once this block and all before it are through.
    Ticks greatest = kStartOfTime;   // Of this block.
    size_t late_rows = 0;
    absl::Duration needed_delay;  // That would have kept them all.
  };

  SourceClock(Window window, absl::Duration max_delay, bool is_live);

  // REQUIRES: no block is being judged.
  SourceClock(const SourceClock& other);
  SourceClock& operator=(const SourceClock&) = delete;

  // Takes the times of the selected rows of one block, and deselects the late ones. Waits for the
  // earlier blocks that it depends on, so it must be called for every block, even one that failed.
  // REQUIRES: the window's range holds each time.
  Verdict Judge(Range block, absl::Span<const Ticks> times, Selection& selection);

  // Frees what only this block and earlier ones needed. REQUIRES: they have been judged.
  void Forget(Range block);

  // All that it knows, by offset. REQUIRES: no block is being judged.
  const std::map<uint64_t, Ticks>& greatest_before() const { return greatest_before_; }
  void Restore(std::map<uint64_t, Ticks> known) { greatest_before_ = std::move(known); }

  const Window& window() const { return window_; }

  // The watermark once a row of that time counts.
  Ticks WatermarkAfter(Ticks greatest) const;

 private:
  struct Reported {
    uint64_t end = 0;
    Ticks greatest = kStartOfTime;
  };

  uint64_t HorizonOf(Range block) const;
  Ticks ExchangeGreatest(Range block, Ticks greatest);
  std::optional<Ticks> MissedEnd(Ticks time, Ticks watermark) const;

  const Window window_;
  const Ticks delay_;  // kEndOfTime if unbounded.
  const bool is_live_;

  std::mutex mutex_;
  std::condition_variable advanced_;
  std::map<uint64_t, Ticks> greatest_before_ = {{0, kStartOfTime}};  // By block boundary.
  std::map<uint64_t, Reported> out_of_turn_;                         // By where they begin.
};

}  // namespace nes
