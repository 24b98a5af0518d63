#include "nes-common/time/window.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "gtest/gtest.h"

#include "nes-common/time/zone.h"

namespace nes {
namespace {

constexpr Ticks kMinute = 60'000;

// Zones whose clocks change by half an hour, at midnight, and by a whole day.
TEST(Window, LocalWindowsTileTimeAcrossChangesOfTheClocks) {
  const Ticks begin =
      absl::ToUnixMillis(absl::FromCivil(absl::CivilYear(2011), absl::UTCTimeZone()));
  for (const char* zone :
       {"Europe/Berlin", "Australia/Lord_Howe", "America/Sao_Paulo", "Pacific/Apia"}) {
    for (const Ticks minutes : {45, 8 * 60, 24 * 60}) {
      const Window window{.size = minutes * kMinute,
                          .time_type = Type::kUInt64,
                          .offset = 30 * kMinute,
                          .zone = *LoadZone(zone)};
      for (Period period = window.FirstEndingAfter(begin);
           period.start < begin + (kMinute * 60 * 24 * 370);) {
        ASSERT_EQ(window.FirstEndingAfter(period.end - 1), period) << zone << " " << period.end;
        ASSERT_EQ(window.FirstEndingAfter(std::midpoint(period.start, period.end)), period) << zone;
        const Period next = window.FirstEndingAfter(period.end);
        ASSERT_EQ(next.start, period.end) << zone;
        period = next;
      }
    }
  }
}

// The ends of the windows that hold `time`, found by trying each.
std::vector<Ticks> EndsAround(const Window& window, Ticks time) {
  std::vector<Ticks> ends;
  for (Ticks number = window.time_type == Type::kTimestamp ? -40 : 0; number < 40; ++number) {
    const Ticks start = window.offset + (number * window.advance);
    if (Period{start, start + window.size}.Holds(time)) ends.push_back(start + window.size);
  }
  return ends;
}

void ExpectSlicesAndLatenessAt(const Window& window, Ticks time) {
  const std::vector<Ticks> ends = EndsAround(window, time);
  ASSERT_EQ(window.IsInGap(time), ends.empty());
  const Period slice = window.SliceOf(time);
  ASSERT_TRUE(slice.Holds(time));
  ASSERT_EQ(EndsAround(window, slice.start), ends);
  ASSERT_EQ(EndsAround(window, slice.end - 1), ends);
  if (ends.empty()) return;
  ASSERT_GE(time, window.FirstOpenTime(ends[0] - 1));
  ASSERT_LT(time, window.FirstOpenTime(ends[0]));
}

TEST(Window, ASliceLiesInTheSameWindowsAndIsLateOnceTheFirstHasClosed) {
  for (const Type type : {Type::kTimestamp, Type::kUInt64}) {
    for (Ticks shape = 0; shape < 7 * 7 * 3; ++shape) {
      const Ticks advance = 1 + (shape % 7);
      const Window window{.size = 1 + (shape / 7 % 7),
                          .time_type = type,
                          .advance = advance,
                          .offset = shape / 49 % advance};
      for (Ticks time = std::max<Ticks>(window.Range().start, -20); time < 20; ++time) {
        ASSERT_NO_FATAL_FAILURE(ExpectSlicesAndLatenessAt(window, time)) << shape << " at " << time;
      }
    }
  }
}

}  // namespace
}  // namespace nes
