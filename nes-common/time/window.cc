#include "nes-common/time/window.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

#include "nes-common/conversion/printing/print_value.h"
#include "nes-common/time/overlap.h"

namespace nes {
namespace {

// Rounds down, also below zero.
int64_t FloorDivide(int64_t dividend, int64_t divisor) {
  return (dividend / divisor) - (dividend % divisor < 0 ? 1 : 0);
}

// Windows on the clocks of a zone, numbered from its midnight of 1970.
class LocalWindows {
 public:
  explicit LocalWindows(const Window& window)
      : zone_(*window.zone),
        ticks_per_second_(absl::Seconds(1) / window.tick()),
        seconds_(window.size / ticks_per_second_),
        origin_(absl::CivilSecond(1970) + (window.offset / ticks_per_second_)) {}

  Period Around(Ticks time) const {
    const absl::Time instant = absl::FromUnixSeconds(FloorDivide(time, ticks_per_second_));
    int64_t number = FloorDivide(zone_.At(instant).cs - origin_, seconds_);
    // While the clocks repeat an hour, they show a time that belongs to an earlier window.
    while (StartOf(number + 1) <= time) ++number;
    return {.start = StartOf(number), .end = StartOf(number + 1)};
  }

 private:
  // When the clocks first show that time, or skip it.
  Ticks StartOf(int64_t number) const {
    const absl::Time start = absl::FromCivil(origin_ + (number * seconds_), zone_);
    return absl::ToUnixSeconds(start) * ticks_per_second_;
  }

  absl::TimeZone zone_;
  int64_t ticks_per_second_;
  int64_t seconds_;
  absl::CivilSecond origin_;
};

}  // namespace

bool Window::IsValid() const {
  if (is_whole()) return *this == Whole();
  constexpr Ticks kLongest = kLargestTime / 4;
  const Ticks second = absl::Seconds(1) / tick();
  const bool suits_zone = advance == size && size % second == 0 && offset % second == 0;
  return size > 0 && size <= kLongest && advance <= kLongest && offset >= 0 && offset < advance &&
         WindowsPerRow(size, advance) <= kMostWindowsPerRow &&
         time_type == BoundTypeOf(time_type) && (!zone || suits_zone);
}

Period Window::Range() const {
  if (time_type == Type::kTimestamp) return {.start = -kLargestTime, .end = kLargestTime};
  return {.start = zone ? LocalWindows(*this).Around(-1).end : offset, .end = kLargestTime};
}

Period Window::FirstEndingAfter(Ticks time) const {
  if (is_whole()) return {.start = 0, .end = kEndOfTime};
  if (zone) return LocalWindows(*this).Around(time);
  int64_t number = FloorDivide(time - offset - size, advance) + 1;
  if (time_type != Type::kTimestamp) number = std::max<int64_t>(number, 0);
  const Ticks start = offset + (number * advance);
  return {.start = start, .end = start + size};
}

Period Window::SliceOf(Ticks time) const {
  if (advance == size) return FirstEndingAfter(time);
  // Between one start and the next, one window ends.
  const Ticks start = offset + (FloorDivide(time - offset, advance) * advance);
  const Ticks end = start + (size % advance);
  return time < end ? Period{start, end} : Period{end, start + advance};
}

Ticks Window::FirstOpenTime(Ticks watermark) const {
  const Ticks start = FirstOpenBound(watermark, Bound::kStart);
  if (start == kStartOfTime || start == kEndOfTime || advance == size) return start;
  return start == Range().start ? kStartOfTime : start + size - advance;
}

Ticks Window::FirstOpenBound(Ticks watermark, Bound bound) const {
  if (watermark >= kLargestTime) return kEndOfTime;
  if (is_whole() || watermark < Range().start) return kStartOfTime;
  const Period first = FirstEndingAfter(watermark);
  return bound == Bound::kStart ? first.start : first.end;
}

std::string Window::Print(Ticks time) const {
  if (time_type != Type::kTimestamp) return absl::StrCat(time);
  std::string text;
  AppendTimestamp(time, text);
  return text;
}

}  // namespace nes
