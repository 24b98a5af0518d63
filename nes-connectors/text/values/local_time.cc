#include "nes-connectors/text/values/local_time.h"

#include <algorithm>
#include <cstddef>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"

namespace nes {
namespace {

constexpr auto kMonths = std::to_array<absl::string_view>(
    {"January", "February", "March", "April", "May", "June", "July", "August", "September",
     "October", "November", "December"});
constexpr auto kWeekdays = std::to_array<absl::string_view>(
    {"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"});

struct Number {
  int value = 0;
  size_t digits = 0;
};

std::optional<absl::CivilDay> MakeDay(Number year, Number month, Number day) {
  if ((year.digits != 2 && year.digits != 4) || month.digits > 2 || day.digits > 2)
    return std::nullopt;
  constexpr int kFirstOfLastCentury = 69;
  if (year.digits == 2) year.value += year.value >= kFirstOfLastCentury ? 1900 : 2000;
  const absl::CivilDay civil(year.value, month.value, day.value);
  return civil.month() == month.value && civil.day() == day.value ? std::optional(civil)
                                                                  : std::nullopt;
}

// Reads from left to right. A method that returns false leaves the position undefined.
class Scanner {
 public:
  explicit Scanner(absl::string_view text) : text_(text) {}

  std::optional<LocalTime> Scan() && {
    if (TakeName(kWeekdays)) SkipAny(", ");
    if (!TakeDate()) return std::nullopt;
    const auto is_valid = [](const auto& day) {
      return day.has_value();
    };
    if (std::ranges::none_of(time_.days, is_valid)) return std::nullopt;
    if (!text_.empty() && !(TakeTimeOfDay() && TakeOffset())) return std::nullopt;
    return text_.empty() ? std::optional(time_) : std::nullopt;
  }

 private:
  size_t CountDigits() const {
    return std::ranges::find_if_not(text_, absl::ascii_isdigit) - text_.begin();
  }

  Number TakeNumber(size_t most_digits) {
    Number number{.digits = std::min(CountDigits(), most_digits)};
    for (const char digit : text_.substr(0, number.digits))
      number.value = (number.value * 10) + (digit - '0');
    text_.remove_prefix(number.digits);
    return number;
  }

  bool SkipAny(absl::string_view characters) {
    const size_t size = std::min(text_.find_first_not_of(characters), text_.size());
    text_.remove_prefix(size);
    return size > 0;
  }

  bool SkipWord(absl::string_view word) {
    if (!absl::StartsWithIgnoreCase(text_, word)) return false;
    text_.remove_prefix(word.size());
    return true;
  }

  // Its position, from 1. Three letters of a name are enough.
  std::optional<Number> TakeName(absl::Span<const absl::string_view> names) {
    const size_t size = std::ranges::find_if_not(text_, absl::ascii_isalpha) - text_.begin();
    for (size_t index = 0; size >= 3 && index < names.size(); ++index) {
      if (!absl::StartsWithIgnoreCase(names[index], text_.substr(0, size))) continue;
      text_.remove_prefix(size);
      return Number{.value = static_cast<int>(index) + 1, .digits = 2};
    }
    return std::nullopt;
  }

  void SetDay(Number year, Number month, Number day) {
    time_.days.fill(MakeDay(year, month, day));
    time_.has_century = year.digits == 4;
  }

  bool TakeDate() {
    constexpr absl::string_view kAroundNames = " ,.-/";
    if (const std::optional<Number> month = TakeName(kMonths)) {
      SkipAny(kAroundNames);
      const Number day = TakeNumber(2);
      if (!SkipAny(kAroundNames)) return false;
      SetDay(TakeNumber(4), *month, day);
      return true;
    }
    if (CountDigits() >= 8) return TakeCompactDate();
    const Number first = TakeNumber(4);
    const absl::string_view after_first = text_;
    SkipAny(kAroundNames);
    const std::optional<Number> month = TakeName(kMonths);
    if (!month) {
      text_ = after_first;
      return TakeNumericDate(first);
    }
    SkipAny(kAroundNames);
    const Number last = TakeNumber(4);
    SetDay(first.digits == 4 ? first : last, *month, first.digits == 4 ? last : first);
    return true;
  }

  // Only of years in which a sensor may have measured, since other digits are more likely a count.
  bool TakeCompactDate() {
    const Number year = TakeNumber(4);
    const Number month = TakeNumber(2);
    SetDay(year, month, TakeNumber(2));
    is_compact_ = true;
    return year.value >= 1900 && year.value < 2100;
  }

  bool TakeNumericDate(Number first) {
    const absl::string_view separator = text_.substr(0, 1);
    if (separator.empty() || !absl::StrContains("./-", separator)) return false;
    SkipSeparator(separator);
    const Number second = TakeNumber(2);
    if (!SkipSeparator(separator)) return false;
    const Number third = TakeNumber(4);
    if (first.digits == 4) {
      SetDay(first, second, third);
      return true;
    }
    time_.days = {MakeDay(third, second, first), MakeDay(third, first, second),
                  MakeDay(first, second, third)};
    time_.has_century = third.digits == 4;
    time_.is_usually_day_first = separator == ".";
    return true;
  }

  bool SkipSeparator(absl::string_view separator) {
    if (!absl::ConsumePrefix(&text_, separator)) return false;
    if (separator == ".") absl::ConsumePrefix(&text_, " ");
    return true;
  }

  // Minutes or seconds.
  std::optional<int> TakeSixtieths(bool has_colons) {
    const bool follows = has_colons ? absl::ConsumePrefix(&text_, ":") : CountDigits() > 0;
    if (!follows) return std::nullopt;
    const Number number = TakeNumber(2);
    return number.digits == 2 ? number.value : INT16_MAX;
  }

  absl::Duration TakeFraction() {
    if (text_.size() < 2 || !absl::StrContains(".,", text_[0]) || !absl::ascii_isdigit(text_[1]))
      return absl::ZeroDuration();
    text_.remove_prefix(1);
    Number fraction = TakeNumber(6);
    for (; fraction.digits < 6; ++fraction.digits) fraction.value *= 10;
    text_.remove_prefix(CountDigits());
    return absl::Microseconds(fraction.value);
  }

  bool TakeTimeOfDay() {
    if (!SkipAny(" ,Tt:_-") && !is_compact_) return false;
    Number hour = TakeNumber(2);
    const bool has_colons = !is_compact_ || absl::StartsWith(text_, ":");
    const std::optional<int> minute = TakeSixtieths(has_colons);
    const std::optional<int> second = TakeSixtieths(has_colons);
    const absl::Duration fraction = second ? TakeFraction() : absl::ZeroDuration();
    if (hour.digits == 0 || (!minute && has_colons)) return false;
    if (minute.value_or(0) > 59 || second.value_or(0) > 60 || !TakeHalfOfDay(hour.value))
      return false;
    time_.time_of_day = absl::Hours(hour.value) + absl::Minutes(minute.value_or(0)) +
                        absl::Seconds(second.value_or(0)) + fraction;
    return hour.value < 24 || time_.time_of_day == absl::Hours(24);
  }

  bool TakeHalfOfDay(int& hour) {
    if (!SkipAny(" ")) SkipWord("\u202F");
    const bool is_afternoon = SkipWord("PM");
    if (!is_afternoon && !SkipWord("AM")) return true;
    const bool is_valid = hour >= 1 && hour <= 12;
    hour = (hour % 12) + (is_afternoon ? 12 : 0);
    return is_valid;
  }

  bool TakeOffset() {
    SkipAny(" ");
    if (SkipWord("Z") || SkipWord("UTC") || SkipWord("GMT")) time_.offset = absl::ZeroDuration();
    const bool is_west = SkipWord("-");
    if (!is_west && !SkipWord("+")) return true;
    const Number hours = TakeNumber(2);
    const int minutes = TakeSixtieths(absl::StartsWith(text_, ":")).value_or(0);
    time_.offset = (absl::Hours(hours.value) + absl::Minutes(minutes)) * (is_west ? -1 : 1);
    SkipWord(" UTC");
    return hours.digits > 0 && hours.value < 24 && minutes < 60;
  }

  absl::string_view text_;
  bool is_compact_ = false;
  LocalTime time_;
};

}  // namespace

std::optional<absl::CivilDay> LocalTime::Day(std::optional<DateOrder> order) const {
  if (order) return days[static_cast<size_t>(*order)];
  std::optional<absl::CivilDay> only = days.front();
  if (only && is_usually_day_first) return only;
  for (const std::optional<absl::CivilDay>& day : days) {
    if (day && only && day != only) return std::nullopt;
    if (day) only = day;
  }
  return only;
}

std::optional<LocalTime> ScanLocalTime(absl::string_view text) {
  return Scanner(absl::StripAsciiWhitespace(text)).Scan();
}

}  // namespace nes
