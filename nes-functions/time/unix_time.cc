// Upstream's functions for times that are UINT64 milliseconds since 1970.
#include <array>
#include <string>

#include "absl/strings/match.h"

#include "nes-common/conversion/parse_timestamp.h"
#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-functions/native/native_function.h"

namespace nes {
namespace {

// The three forms of date that HTTP allows.
constexpr auto kHttpFormats = std::to_array<absl::string_view>(
    {"%a, %d %b %E4Y %H:%M:%S GMT", "%A, %d-%b-%y %H:%M:%S GMT", "%a %b %d %H:%M:%S %E4Y"});

std::optional<absl::Time> ParseHttpDate(absl::string_view text) {
  if (absl::StrContains(text, '\0')) return std::nullopt;  // Abseil would stop reading there.
  for (const absl::string_view format : kHttpFormats) {
    absl::Time time;
    if (!absl::ParseTime(format, text, &time, nullptr)) continue;
    // Abseil also reads "infinite-future" and "infinite-past".
    if (time != absl::InfiniteFuture() && time != absl::InfinitePast()) return time;
  }
  return std::nullopt;
}

absl::StatusOr<uint64_t> ToUnixTime(absl::string_view text) {
  int64_t microseconds = 0;
  const std::optional<absl::Time> time = ParseTimestamp({text.data(), text.size()}, microseconds)
                                             ? absl::FromUnixMicros(microseconds)
                                             : ParseHttpDate(text);
  if (!time) {
    return InvalidInput(
        "%s is not a time such as 2026-03-01T10:00:00Z, nor an HTTP date. Use STRPTIME for other "
        "forms.",
        Excerpt(text));
  }
  if (*time < absl::UnixEpoch()) {
    return InvalidInput("%s is before 1970. Use CAST(x AS TIMESTAMP) for such times.",
                        Excerpt(text));
  }
  return absl::ToUnixMillis(*time);
}

std::string FromUnixTime(absl::Time time) {
  return absl::FormatTime("%E4Y-%m-%dT%H:%M:%E3SZ", time, absl::UTCTimeZone());
}

absl::CivilDay DateOf(absl::Time time) { return absl::ToCivilDay(time, absl::UTCTimeZone()); }

uint64_t DayOf(absl::Time time) { return DateOf(time).day(); }

uint64_t MonthOf(absl::Time time) { return DateOf(time).month(); }

absl::StatusOr<uint64_t> YearOf(absl::Time time) {
  const int64_t year = DateOf(time).year();
  if (year < 0) return InvalidInput("The year %d does not fit UINT64. Use YEAR instead.", year);
  return year;
}

const ScalarRegistration kToUnixTime(Native<ToUnixTime>({
    .name = "CASTTOUNIXTS",
    .takes = "one text",
    .summary = "The milliseconds since 1970, as UINT64, of a time in ISO 8601 or an HTTP date. "
               "Other text, or an earlier time, fails the query.",
    .example = {.sql = "CASTTOUNIXTS('1970-01-01T00:00:01.5Z')", .yields = "1500"},
}));

const ScalarRegistration kFromUnixTime(Native<FromUnixTime>({
    .name = "CASTFROMUNIXTS",
    .takes = "an integer of milliseconds or a TIMESTAMP",
    .summary = "Milliseconds since 1970 as a text in ISO 8601.",
    .example = {.sql = "CASTFROMUNIXTS(1000)", .yields = "1970-01-01T00:00:01.000Z"},
}));

const ScalarRegistration kDayOf(Native<DayOf>({
    .name = "DAY_OF",
    .takes = "an integer of milliseconds or a TIMESTAMP",
    .summary = "The day of the month in UTC, as UINT64.",
    .example = {.sql = "DAY_OF(86400000)", .yields = "2"},
}));

const ScalarRegistration kMonthOf(Native<MonthOf>({
    .name = "MONTH_OF",
    .takes = "an integer of milliseconds or a TIMESTAMP",
    .summary = "The month in UTC, from 1, as UINT64.",
    .example = {.sql = "MONTH_OF(0)", .yields = "1"},
}));

const ScalarRegistration kYearOf(Native<YearOf>({
    .name = "YEAR_OF",
    .takes = "an integer of milliseconds or a TIMESTAMP",
    .summary = "The year in UTC, as UINT64.",
    .example = {.sql = "YEAR_OF(0)", .yields = "1970"},
}));

}  // namespace
}  // namespace nes
