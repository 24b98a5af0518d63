// Event time, and the windows that divide it.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>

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

// [start, end)
struct Period {
  Ticks start = 0;
  Ticks end = 0;

  bool Holds(Ticks time) const { return time >= start && time < end; }
  bool operator==(const Period&) const = default;
};

// Which of its windows' bounds an operator's own watermark is about. The end is the later one, so
// a window over the ends can close sooner; a promise about the start holds for both.
enum class Bound : uint8_t { kStart, kEnd };

// Windows that lie where they do whatever the data: `size` long, at `offset + k * advance` for each
// k. Integer windows do not begin before zero.
struct Window {
  Ticks size = 1;
  Type time_type = Type::kTimestamp;  // Of `start` and `end`: TIMESTAMP or UINT64.
  Ticks advance = size;
  Ticks offset = 0;  // Less than `advance`.
  // If set, the windows tumble, and their bounds are whole seconds on this zone's clocks.
  std::optional<absl::TimeZone> zone;

  // A window for each tick. An operator that needs its rows in time order has these: a row is
  // through, or late, once the watermark has passed its time.
  static Window Instants(Type time_type) { return {.size = 1, .time_type = time_type}; }

  // One window, which only the end of the input closes. Its rows all have the time 0.
  static Window Whole() { return {.size = 0, .time_type = Type::kUInt64}; }

  bool is_whole() const { return size == 0; }
  bool is_instants() const { return size == 1 && advance == 1; }
  bool overlaps() const { return advance < size; }
  bool IsValid() const;

  absl::Duration tick() const {
    return time_type == Type::kTimestamp ? absl::Microseconds(1) : absl::Milliseconds(1);
  }

  // The times that rows may have.
  Period Range() const;

  // These three REQUIRE that the range holds `time`.

  // The earliest window that ends after `time`. It holds `time`, unless that lies in a gap.
  Period FirstEndingAfter(Ticks time) const;
  bool IsInGap(Ticks time) const { return advance > size && FirstEndingAfter(time).start > time; }
  // The times around `time` that lie in the same windows as it does.
  Period SliceOf(Ticks time) const;

  // The end of the last window that `watermark` has closed. Earlier rows are late.
  Ticks FirstOpenTime(Ticks watermark) const;

  // The least `bound` of the windows that `watermark` leaves open.
  Ticks FirstOpenBound(Ticks watermark, Bound bound) const;

  // As a query's output prints it.
  std::string Print(Ticks time) const;

  bool operator==(const Window&) const = default;
};

// Whether a window can take its time from a value of this type as it is.
constexpr bool IsTimeType(Type type) {
  return type == Type::kTimestamp || type == Type::kInt64 || type == Type::kUInt64;
}

// The type of `start` and `end` for times of `type`.
constexpr Type BoundTypeOf(Type type) { return type == Type::kTimestamp ? type : Type::kUInt64; }

}  // namespace nes
