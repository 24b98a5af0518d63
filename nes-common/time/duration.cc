#include "nes-common/time/duration.h"

#include <array>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

#include "nes-common/status.h"
#include "nes-common/suggestion.h"

namespace nes {
namespace {

struct Unit {
  absl::string_view name;
  absl::Duration length;
};

// DescribeDuration takes the first that fits: the largest up to a day, in its usual spelling.
constexpr auto kUnits = std::to_array<Unit>({
    {"DAY", absl::Hours(24)},
    {"WEEK", absl::Hours(24 * 7)},
    {"HOUR", absl::Hours(1)},
    {"H", absl::Hours(1)},
    {"MIN", absl::Minutes(1)},
    {"MINUTE", absl::Minutes(1)},
    {"SEC", absl::Seconds(1)},
    {"SECOND", absl::Seconds(1)},
    {"S", absl::Seconds(1)},
    {"MS", absl::Milliseconds(1)},
    {"MILLISECOND", absl::Milliseconds(1)},
    {"US", absl::Microseconds(1)},
    {"MICROSECOND", absl::Microseconds(1)},
});

constexpr absl::Duration kLongest = absl::Hours(24 * 365 * 1000);

bool Spells(absl::string_view text, const Unit& unit) {
  if (absl::EqualsIgnoreCase(text, unit.name)) return true;
  return unit.name.size() > 2 && absl::EqualsIgnoreCase(text, absl::StrCat(unit.name, "S"));
}

}  // namespace

absl::StatusOr<absl::Duration> MakeDuration(uint64_t count, absl::string_view unit) {
  for (const Unit& candidate : kUnits) {
    if (!Spells(unit, candidate)) continue;
    if (count > static_cast<uint64_t>(kLongest / candidate.length)) {
      return InvalidInput("%d %s is too long. The limit is 1000 years.", count, unit);
    }
    return candidate.length * static_cast<int64_t>(count);
  }
  const std::vector<std::string> usual = {"US", "MS", "SECOND", "MINUTE", "HOUR", "DAY"};
  return InvalidInput("Unknown unit of time `%s`.%s", unit, Suggest(unit, usual));
}

absl::StatusOr<absl::Duration> ParseDuration(absl::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  if (absl::EqualsIgnoreCase(text, "unbounded")) return absl::InfiniteDuration();
  if (text == "0") return absl::ZeroDuration();
  const size_t digits = text.find_first_not_of("0123456789");
  uint64_t count = 0;
  if (digits == absl::string_view::npos || text[digits] == '.' ||
      !absl::SimpleAtoi(text.substr(0, digits), &count)) {
    return InvalidInput("%s is not a duration. Give a whole number and a unit, such as '5 SEC'.",
                        Excerpt(text));
  }
  return MakeDuration(count, absl::StripLeadingAsciiWhitespace(text.substr(digits)));
}

std::string DescribeDuration(absl::Duration duration) {
  if (duration == absl::InfiniteDuration()) return "unbounded";
  if (duration == absl::ZeroDuration()) return "0";
  for (const Unit& unit : kUnits) {
    if (duration % unit.length == absl::ZeroDuration()) {
      return absl::StrCat(duration / unit.length, " ", unit.name);
    }
  }
  return absl::StrCat(absl::ToInt64Microseconds(duration), " US");
}

}  // namespace nes
