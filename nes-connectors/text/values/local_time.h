// Dates and times as people and devices spell them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "absl/strings/string_view.h"
#include "absl/time/civil_time.h"
#include "absl/time/time.h"

namespace nes {

enum class DateOrder : uint8_t { kDayFirst, kMonthFirst, kYearFirst };

inline constexpr std::array kDateOrders = {DateOrder::kDayFirst, DateOrder::kMonthFirst,
                                           DateOrder::kYearFirst};

// A text that may stand for more than one day.
struct LocalTime {
  // For each DateOrder, the day that it would be. At least one is valid.
  std::array<std::optional<absl::CivilDay>, kDateOrders.size()> days;
  bool is_usually_day_first = false;  // As it is with dots.
  bool has_century = true;
  std::optional<absl::Duration> time_of_day;
  std::optional<absl::Duration> offset;  // East of UTC.

  // Under `order` or, without one, if there is only one day that it could well be.
  std::optional<absl::CivilDay> Day(std::optional<DateOrder> order) const;
};

// Reads 2026/3/1, 24.12.2026, 12/24/26, 1 Mar 2026, Mar 1, 2026 or 20260301, perhaps after a
// weekday. A time such as 6:00, 06:00:01,25 or 6:00 PM may follow, and then Z, UTC, GMT or +01:00.
// Names of months are English. A year of two digits lies between 1969 and 2068.
std::optional<LocalTime> ScanLocalTime(absl::string_view text);

}  // namespace nes
