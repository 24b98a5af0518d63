// The fields of a time, as a calendar and a clock in some zone show them.
#include <array>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/civil_time.h"

#include "nes-common/suggestion.h"
#include "nes-functions/native/native_function.h"
#include "nes-functions/time/zone_parameter.h"

namespace nes {
namespace {

using Local = absl::TimeZone::CivilInfo;

absl::CivilDay MondayOf(const Local& local) {
  return absl::PrevWeekday(absl::CivilDay(local.cs) + 1, absl::Weekday::monday);
}

absl::Duration WithinMinute(const Local& local) {
  return absl::Seconds(local.cs.second()) + local.subsecond;
}

int64_t Year(const Local& local) { return local.cs.year(); }
int64_t Quarter(const Local& local) { return (local.cs.month() + 2) / 3; }
int64_t Month(const Local& local) { return local.cs.month(); }
int64_t Day(const Local& local) { return local.cs.day(); }
int64_t Hour(const Local& local) { return local.cs.hour(); }
int64_t Minute(const Local& local) { return local.cs.minute(); }
int64_t Second(const Local& local) { return local.cs.second(); }
int64_t Millisecond(const Local& local) { return absl::ToInt64Milliseconds(WithinMinute(local)); }
int64_t Microsecond(const Local& local) { return absl::ToInt64Microseconds(WithinMinute(local)); }
int64_t DayOfYear(const Local& local) { return absl::GetYearDay(local.cs); }
int64_t IsoDayOfWeek(const Local& local) { return absl::CivilDay(local.cs) - MondayOf(local) + 1; }
int64_t DayOfWeek(const Local& local) { return IsoDayOfWeek(local) % 7; }

// In ISO 8601, a week belongs to the year of its Thursday.
int64_t IsoYear(const Local& local) { return (MondayOf(local) + 3).year(); }
int64_t Week(const Local& local) { return (absl::GetYearDay(MondayOf(local) + 3) + 6) / 7; }

// The entry of `table` with this name, which may be in the plural.
template <typename Entry>
absl::StatusOr<Entry> FindByName(absl::Span<const Entry> table, absl::string_view name,
                                 absl::string_view kind) {
  std::vector<std::string> names;
  for (const Entry& entry : table) {
    if (absl::EqualsIgnoreCase(name, entry.name)) return entry;
    if (absl::EqualsIgnoreCase(name, absl::StrCat(entry.name, "S"))) return entry;
    names.emplace_back(entry.name);
  }
  return InvalidInput("Unknown %s of time %s.%s", kind, Excerpt(name), Suggest(name, names));
}

struct Field {
  static absl::StatusOr<Field> Prepare(absl::string_view name) {
    static constexpr auto kFields = std::to_array<Field>({{"YEAR", Year},
                                                          {"QUARTER", Quarter},
                                                          {"MONTH", Month},
                                                          {"WEEK", Week},
                                                          {"DAY", Day},
                                                          {"HOUR", Hour},
                                                          {"MINUTE", Minute},
                                                          {"SECOND", Second},
                                                          {"MILLISECOND", Millisecond},
                                                          {"MICROSECOND", Microsecond},
                                                          {"DOW", DayOfWeek},
                                                          {"DOY", DayOfYear},
                                                          {"ISODOW", IsoDayOfWeek},
                                                          {"ISOYEAR", IsoYear},
                                                          {"DAYOFWEEK", DayOfWeek},
                                                          {"DAYOFYEAR", DayOfYear}});
    return FindByName<Field>(kFields, name, "field");
  }

  absl::string_view name;
  int64_t (*read)(const Local& local);
};

template <typename Aligned>
absl::CivilSecond StartOf(const Local& local) {
  return Aligned(local.cs);
}

absl::CivilSecond StartOfWeek(const Local& local) { return MondayOf(local); }

absl::CivilSecond StartOfQuarter(const Local& local) {
  return absl::CivilMonth(local.cs.year(), (3 * Quarter(local)) - 2);
}

struct Unit {
  static absl::StatusOr<Unit> Prepare(absl::string_view name) {
    static constexpr auto kUnits = std::to_array<Unit>({
        {.name = "YEAR", .start = StartOf<absl::CivilYear>},
        {.name = "QUARTER", .start = StartOfQuarter},
        {.name = "MONTH", .start = StartOf<absl::CivilMonth>},
        {.name = "WEEK", .start = StartOfWeek},
        {.name = "DAY", .start = StartOf<absl::CivilDay>},
        {.name = "HOUR", .length = absl::Hours(1)},
        {.name = "MINUTE", .length = absl::Minutes(1)},
        {.name = "SECOND", .length = absl::Seconds(1)},
        {.name = "MILLISECOND", .length = absl::Milliseconds(1)},
    });
    return FindByName<Unit>(kUnits, name, "unit");
  }

  absl::string_view name;
  // Units of the calendar have a start, and those of the clock a length. So the two hours that
  // share a name when summer time ends stay apart.
  absl::CivilSecond (*start)(const Local& local) = nullptr;
  absl::Duration length;
};

int64_t DatePart(const Field& field, absl::Time time, const Zone& zone) {
  return field.read(zone.rules.At(time));
}

absl::Time TruncateDate(const Unit& unit, absl::Time time, const Zone& zone) {
  const Local local = zone.rules.At(time);
  if (unit.start != nullptr) return absl::FromCivil(unit.start(local), zone.rules);
  return time - ((absl::Minutes(local.cs.minute()) + WithinMinute(local)) % unit.length);
}

template <int64_t (*Read)(const Local&)>
int64_t FieldOf(absl::Time time, const Zone& zone) {
  return Read(zone.rules.At(time));
}

template <int64_t (*Read)(const Local&)>
ScalarFunction FieldFunction(const char* name, absl::string_view meaning, const char* yields,
                             const std::vector<std::string>& aliases = {}) {
  return Native<FieldOf<Read>>({
      .name = name,
      .aliases = aliases,
      .defaults = {Constant::OfText("UTC")},
      .takes = "a TIMESTAMP or milliseconds, and perhaps a time zone",
      .summary = absl::StrCat(meaning, ", in UTC or a given time zone."),
      .example = {.sql = absl::StrCat(name, "(TIMESTAMP '2026-03-01 10:20:30')"), .yields = yields},
  });
}

const ScalarRegistration kYear(FieldFunction<Year>("YEAR", "The year", "2026"));
const ScalarRegistration kQuarter(FieldFunction<Quarter>("QUARTER", "The quarter, from 1", "1"));
const ScalarRegistration kMonth(FieldFunction<Month>("MONTH", "The month, from 1", "3"));
const ScalarRegistration kWeek(FieldFunction<Week>("WEEK", "The week as in ISO 8601", "9"));
const ScalarRegistration kDay(FieldFunction<Day>("DAY", "The day of the month", "1",
                                                 {"DAYOFMONTH"}));
const ScalarRegistration kHour(FieldFunction<Hour>("HOUR", "The hour", "10"));
const ScalarRegistration kMinute(FieldFunction<Minute>("MINUTE", "The minute", "20"));
const ScalarRegistration kSecond(FieldFunction<Second>("SECOND", "The whole second", "30"));
const ScalarRegistration kDayOfYear(FieldFunction<DayOfYear>("DAYOFYEAR", "The day of the year",
                                                             "60"));
const ScalarRegistration kDayOfWeek(FieldFunction<DayOfWeek>("DAYOFWEEK",
                                                             "From 0 for Sunday to 6 for Saturday",
                                                             "0"));
const ScalarRegistration kIsoDayOfWeek(
    FieldFunction<IsoDayOfWeek>("ISODOW", "From 1 for Monday to 7 for Sunday", "7"));

const ScalarRegistration kDatePart(Native<DatePart>({
    .name = "DATE_PART",
    .defaults = {Constant::OfText("UTC")},
    .takes = "a field, a TIMESTAMP or milliseconds, and perhaps a time zone",
    .summary = "A field of a time: `YEAR` to `SECOND`, `DOW`, `ISODOW`, `DOY`, `ISOYEAR`, or "
               "`MILLISECOND` or `MICROSECOND` of the minute. Also written "
               "`EXTRACT(HOUR FROM x [AT TIME ZONE 'zone'])`.",
    .example = {.sql = "DATE_PART('hour', TIMESTAMP '2026-03-01 10:00', 'Asia/Tokyo')",
                .yields = "19"},
}));

const ScalarRegistration kTruncateDate(Native<TruncateDate>({
    .name = "DATE_TRUNC",
    .defaults = {Constant::OfText("UTC")},
    .takes = "a unit, a TIMESTAMP or milliseconds, and perhaps a time zone",
    .summary =
        "The TIMESTAMP at which a time's `YEAR`, `QUARTER`, `MONTH`, `WEEK`, `DAY` and so on "
        "to `MILLISECOND` began, in UTC or a given time zone. Weeks begin on Monday.",
    .example = {.sql = "DATE_TRUNC('day', TIMESTAMP '2026-03-01 10:00', 'Europe/Berlin')",
                .yields = "2026-02-28T23:00:00Z"},
}));

}  // namespace
}  // namespace nes
