#include "nes-connectors/text/values/timestamp_reader.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

#include "nes-common/conversion/parse_value.h"
#include "nes-common/conversion/scaled_decimal.h"
#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-common/time/zone.h"

namespace nes {
namespace {

struct Unit {
  absl::string_view name;
  absl::string_view plural;
  int scale;
};

constexpr auto kUnits = std::to_array<Unit>({
    {"s", "seconds", 6},
    {"ms", "milliseconds", 3},
    {"us", "microseconds", 0},
    {"ns", "nanoseconds", -3},
});

// The years that ISO 8601 can spell. A number beyond them is most likely in a smaller unit.
bool IsInFourDigitYears(absl::Time time) {
  constexpr absl::Time kYear0 = absl::FromUnixSeconds(-62'167'219'200);
  constexpr absl::Time kYear10000 = absl::FromUnixSeconds(253'402'300'800);
  return time >= kYear0 && time < kYear10000;
}

bool ReadEpoch(Text text, int scale, int64_t& microseconds) {
  const std::optional<ScaledDecimal> number = ParseScaledDecimal(text.view(), scale);
  const std::optional<int64_t> whole = number ? number->As<int64_t>() : std::nullopt;
  if (!whole || !IsInFourDigitYears(absl::FromUnixMicros(*whole))) return false;
  microseconds = *whole - (number->is_negative && number->has_fraction ? 1 : 0);
  return true;
}

// Those years span less than a factor of a thousand, so at most one unit fits.
const Unit* GuessUnit(absl::string_view text) {
  constexpr uint64_t kYear1990 = 631'152'000;
  constexpr uint64_t kYear2100 = 4'102'444'800;
  const std::optional<ScaledDecimal> number = ParseScaledDecimal(text, 0);
  if (!number || number->is_negative) return nullptr;
  uint64_t seconds = number->magnitude;
  for (const Unit& unit : kUnits) {
    if (seconds >= kYear1990 && seconds < kYear2100) return &unit;
    seconds /= 1000;
  }
  return nullptr;
}

// Abseil's %Y takes any number of digits: all of 20260301, and 26 for the year 26. It lacks %f.
std::string ToAbseilFormat(absl::string_view format) {
  return absl::StrReplaceAll(format, {{"%%", "%%"},
                                      {"%Y", "%E4Y"},
                                      {"%F", "%E4Y-%m-%d"},
                                      {"%T", "%H:%M:%S"},
                                      {"%S.%f", "%E*S"},
                                      {"%T.%f", "%H:%M:%E*S"},
                                      {"%f", "%E*f"}});
}

std::string ExampleOf(const std::string& abseil_format) {
  const absl::TimeZone utc = absl::UTCTimeZone();
  const absl::Time time = absl::FromCivil(absl::CivilSecond(2026, 3, 25, 14, 30, 59), utc);
  return absl::FormatTime(abseil_format, time, utc);
}

// A format must read back what it writes. That also finds the fields that Abseil would pass over.
absl::Status CheckFormat(absl::string_view given) {
  const std::string format = ToAbseilFormat(given);
  if (absl::StrContains(format, "%Z")) {
    return InvalidInput(
        "`time_format` cannot read %%Z, because the short names of zones are ambiguous. Write the "
        "name itself, and set time_zone.");
  }
  const std::string example = ExampleOf(format);
  absl::Time time;
  if (example != format && absl::ParseTime(format, example, &time, nullptr) &&
      absl::FormatTime(format, time, absl::UTCTimeZone()) == example) {
    return absl::OkStatus();
  }
  return InvalidInput(
      "`time_format` cannot read times by %s. Write it as for strftime, such as '%s'.",
      Excerpt(given), "%d.%m.%Y %H:%M:%S");
}

absl::Status CheckZone(absl::string_view name) { return LoadZone(name).status(); }

}  // namespace

std::vector<OptionDeclaration> WithTimeOptions(std::vector<OptionDeclaration> options) {
  OptionDeclaration unit{
      .name = "time_unit",
      .kind = OptionKind::kChoice,
      .summary = "TIMESTAMP fields are numbers of this unit since 1970. Default: by their size."};
  for (const Unit& known : kUnits) unit.choices.emplace_back(known.name);
  options.push_back(unit);
  options.push_back({.name = "time_format",
                     .summary = "How TIMESTAMP fields are spelled, as for strftime: `%d.%m.%Y "
                                "%H:%M:%S`. `%S.%f` takes a fraction. Default: detected.",
                     .check = CheckFormat});
  options.push_back({.name = "time_zone",
                     .summary = "The zone of dates and times that name none, such as "
                                "`Europe/Berlin`. Default: UTC.",
                     .check = CheckZone});
  return options;
}

absl::Status CheckTimeOptions(const Options& options) {
  if (!options.Has("time_unit") || !options.Has("time_format")) return absl::OkStatus();
  return InvalidInput("`time_unit` is for numbers and `time_format` for dates. Remove one.");
}

absl::Status CheckTimeOptionsApply(const Options& options, const Schema& schema) {
  if (std::ranges::count(schema, Type::kTimestamp, &Column::type) > 0) return absl::OkStatus();
  for (const OptionDeclaration& option : WithTimeOptions({})) {
    if (!options.Has(option.name)) continue;
    return InvalidInput(
        "`%s` says how to read TIMESTAMP columns, but the source has none. Declare its time as "
        "TIMESTAMP.",
        option.name);
  }
  return absl::OkStatus();
}

TimestampReader::TimestampReader(const Options& options) {
  if (options.Has("time_zone")) zone_ = LoadZone(options.GetText("time_zone")).value();
  if (options.Has("time_unit")) {
    const Unit& unit = *std::ranges::find(kUnits, options.GetText("time_unit"), &Unit::name);
    scale_ = unit.scale;
    syntax_ = absl::StrCat("by its time_unit a number of ", unit.plural,
                           " since 1970, up to the year 9999");
  } else if (options.Has("time_format")) {
    format_ = ToAbseilFormat(options.GetText("time_format"));
    syntax_ = absl::StrCat("by its time_format a time such as ", Excerpt(ExampleOf(format_)));
  } else {
    syntax_ = absl::StrCat(DescribeSyntax(Type::kTimestamp),
                           ". For numbers since 1970, set time_unit = 's', 'ms', 'us' or 'ns' on "
                           "the source; for other spellings, time_format = '%d.%m.%Y %H:%M:%S' or "
                           "the like");
  }
}

bool TimestampReader::Read(Text text, std::optional<DateOrder> order, int64_t& microseconds) const {
  if (scale_) return ReadEpoch(text, *scale_, microseconds);
  return format_.empty() ? ReadAny(text, order, microseconds) : ReadFormatted(text, microseconds);
}

bool TimestampReader::ReadFormatted(Text text, int64_t& microseconds) const {
  // Abseil would stop at a zero byte, and take what precedes it for the whole.
  if (absl::StrContains(text.view(), '\0')) return false;
  absl::Time time;
  if (!absl::ParseTime(format_, text.view(), zone_, &time, nullptr)) return false;
  microseconds = absl::ToUnixMicros(time);
  return IsInFourDigitYears(time);
}

bool TimestampReader::ReadAny(Text text, std::optional<DateOrder> order,
                              int64_t& microseconds) const {
  const std::optional<LocalTime> local = ScanLocalTime(text.view());
  if (const Unit* unit = GuessUnit(text.view()))
    return !local && ReadEpoch(text, unit->scale, microseconds);
  const std::optional<absl::CivilDay> day = local ? local->Day(order) : std::nullopt;
  if (!day) return false;
  absl::Duration fraction;
  const int64_t seconds = absl::IDivDuration(local->time_of_day.value_or(absl::ZeroDuration()),
                                             absl::Seconds(1), &fraction);
  const absl::CivilSecond civil = absl::CivilSecond(*day) + seconds;
  const absl::Time time = local->offset
                              ? absl::FromCivil(civil, absl::UTCTimeZone()) - *local->offset
                              : zone_.At(civil).pre;
  microseconds = absl::ToUnixMicros(time + fraction);
  return true;
}

std::optional<std::string> TimestampReader::DescribeAmbiguity(
    Text text, std::optional<DateOrder> order) const {
  const std::optional<LocalTime> local = guesses() ? ScanLocalTime(text.view()) : std::nullopt;
  if (!local) return std::nullopt;
  if (GuessUnit(text.view()) != nullptr) return "time_format = '%Y%m%d%H' or time_unit = 's'";
  if (order) return std::nullopt;
  std::vector<std::string> choices;
  for (const DateOrder possible : kDateOrders) {
    if (local->Day(possible))
      choices.push_back(absl::StrCat("'", TimeFormatFor(text.view(), possible), "'"));
  }
  return "time_format = " + absl::StrJoin(choices, " or ");
}

std::optional<absl::string_view> GuessTimeUnit(absl::string_view text) {
  const Unit* unit = GuessUnit(text);
  return unit == nullptr ? std::nullopt : std::optional(unit->name);
}

std::string TimeFormatFor(absl::string_view text, DateOrder order) {
  const LocalTime local = ScanLocalTime(text).value_or(LocalTime());
  std::array<absl::string_view, 3> fields = {"%d", "%m", local.has_century ? "%Y" : "%y"};
  if (order == DateOrder::kMonthFirst) std::swap(fields[0], fields[1]);
  if (order == DateOrder::kYearFirst) std::swap(fields[0], fields[2]);
  std::string format = absl::StrJoin(fields, text.substr(text.find_first_of("./-"), 1));
  if (!local.time_of_day) return format;

  const std::string upper_case = absl::AsciiStrToUpper(text);
  const bool has_half_days =
      absl::StrContains(upper_case, "AM") || absl::StrContains(upper_case, "PM");
  const size_t minutes = text.find(':') + 1;
  const bool has_seconds = absl::StartsWith(text.substr(minutes + 2), ":");
  const bool has_fraction = absl::StrContains(text.substr(minutes), '.');
  return absl::StrCat(format, has_half_days ? " %I:%M" : " %H:%M", has_seconds ? ":%S" : "",
                      has_fraction ? ".%f" : "", has_half_days ? " %p" : "",
                      local.offset ? "%Ez" : "");
}

}  // namespace nes
