// Event time, and the windows that divide it.
#pragma once

#include <cstdint>
#include <limits>

#include "absl/time/time.h"

#include "nes-common/data/type.h"

namespace nes {

// A point in event time, in the unit of the column that it came from: microseconds for a
// TIMESTAMP, milliseconds for an integer.
using Ticks = int64_t;

// A watermark promises that no row with an earlier time will follow. These two promise nothing,
// and that nothing at all will follow.
inline constexpr Ticks kStartOfTime = std::numeric_limits<Ticks>::min();
inline constexpr Ticks kEndOfTime = std::numeric_limits<Ticks>::max();

// Times and sizes stay within this bound, so that arithmetic on them cannot overflow.
inline constexpr Ticks kLargestTime = Ticks{1} << 61;

// Tumbling windows: [k * size, (k + 1) * size) for each k.
struct Window {
  Ticks size = 1;
  Type time_type = Type::kTimestamp;  // Of `start` and `end`: TIMESTAMP or UINT64.

  absl::Duration tick() const {
    return time_type == Type::kTimestamp ? absl::Microseconds(1) : absl::Milliseconds(1);
  }

  // Integer windows begin at zero.
  Ticks EarliestTime() const { return time_type == Type::kTimestamp ? -kLargestTime : 0; }

  bool Covers(Ticks time) const { return time >= EarliestTime() && time <= kLargestTime; }

  // The start of the window that holds `time`. REQUIRES: Covers(time).
  Ticks StartOf(Ticks time) const {
    const Ticks remainder = time % size;
    return time - (remainder < 0 ? remainder + size : remainder);
  }

  // The earliest time whose window is still open under `watermark`. Earlier rows are late.
  Ticks FirstOpenTime(Ticks watermark) const {
    if (watermark < EarliestTime()) return kStartOfTime;
    return watermark > kLargestTime ? kEndOfTime : StartOf(watermark);
  }

  bool operator==(const Window&) const = default;
};

}  // namespace nes
