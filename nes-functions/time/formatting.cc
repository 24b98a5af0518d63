// Times to and from text in a form that the user gives.
#include <algorithm>
#include <array>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

#include "nes-common/suggestion.h"
#include "nes-functions/native/native_function.h"
#include "nes-functions/time/zone_parameter.h"

namespace nes {
namespace {

// What Abseil calls a letter after `%`, where that differs. Its own %Y would read all of 20260301.
struct Translation {
  char letter;
  absl::string_view writing;
  absl::string_view reading = writing;
};

constexpr auto kTranslations = std::to_array<Translation>({{'Y', "%E4Y"},
                                                           {'F', "%E4Y-%m-%d"},
                                                           {'T', "%H:%M:%S"},
                                                           {'f', "%E6f", "%E*f"},
                                                           {'g', "%E3f", "%E*f"},
                                                           {'z', "%z", "%Ez"}});

template <bool Reading>
struct Format {
  // Abseil would ignore the others in what it reads.
  static constexpr absl::string_view kLetters =
      Reading ? "YymdebBaAHIpMSfgzsFT%" : "YymdebBaAHIpMSfgzsFT%ZjuwGV";

  static absl::StatusOr<Format> Prepare(absl::string_view text) {
    Format format;
    for (size_t index = 0; index < text.size(); ++index) {
      if (text[index] != '%') {
        format.for_abseil += text[index];
      } else if (index + 1 < text.size() && absl::StrContains(kLetters, text[index + 1])) {
        format.Add(text[++index]);
      } else {
        return InvalidInput(
            "The format of time %s has the unknown part %s. After %%, give one of "
            "the letters %s.",
            Excerpt(text), Excerpt(text.substr(index, 2)), kLetters);
      }
    }
    if (!absl::StrContains(text, '%')) {
      return InvalidInput(
          "The format of time %s has no fields. Write it as in '%%Y-%%m-%%d %%H:%%M'.",
          Excerpt(text));
    }
    return format;
  }

  void Add(char letter) {
    const auto* found = std::ranges::find(kTranslations, letter, &Translation::letter);
    if (found == kTranslations.end()) {
      for_abseil += {'%', letter};
    } else {
      absl::StrAppend(&for_abseil, Reading ? found->reading : found->writing);
    }
  }

  std::string for_abseil;
};

std::string Write(absl::Time time, const Format<false>& format, const Zone& zone) {
  return absl::FormatTime(format.for_abseil, time, zone.rules);
}

std::optional<absl::Time> TryRead(absl::string_view text, const Format<true>& format,
                                  const Zone& zone) {
  absl::Time time;
  // Abseil would stop reading at a zero byte, and knows times beyond our range.
  if (absl::StrContains(text, '\0')) return std::nullopt;
  if (!absl::ParseTime(format.for_abseil, text, zone.rules, &time, nullptr)) return std::nullopt;
  if (absl::AbsDuration(time - absl::UnixEpoch()) > absl::Microseconds(INT64_MAX)) {
    return std::nullopt;
  }
  return time;
}

absl::StatusOr<absl::Time> Read(absl::string_view text, const Format<true>& format,
                                const Zone& zone) {
  if (const std::optional<absl::Time> time = TryRead(text, format, zone)) return *time;
  return InvalidInput(
      "%s is not a time in the format given to STRPTIME. Use TRY_STRPTIME to get NULL for such "
      "text.",
      Excerpt(text));
}

const ScalarRegistration kWrite(Native<Write>({
    .name = "STRFTIME",
    .defaults = {Constant::OfText("UTC")},
    .takes = "a TIMESTAMP or milliseconds, a format and perhaps a time zone",
    .summary = "A time as text, in UTC or a given time zone. The format is as in C, with `%f` for "
               "microseconds and `%g` for milliseconds.",
    .example = {.sql = "STRFTIME(TIMESTAMP '2026-03-01 10:00', '%d.%m.%Y %H:%M', 'Europe/Berlin')",
                .yields = "01.03.2026 11:00"},
}));

const ScalarRegistration kRead(Native<Read>({
    .name = "STRPTIME",
    .defaults = {Constant::OfText("UTC")},
    .takes = "a text, a format and perhaps a time zone",
    .summary = "Reads a TIMESTAMP in a format as for `STRFTIME`. Other text fails the query.",
    .example = {.sql = "STRPTIME('01.03.2026', '%d.%m.%Y')", .yields = "2026-03-01T00:00:00Z"},
}));

const ScalarRegistration kTryRead(Native<TryRead>({
    .name = "TRY_STRPTIME",
    .defaults = {Constant::OfText("UTC")},
    .takes = "a text, a format and perhaps a time zone",
    .summary = "`STRPTIME`, but NULL for text that does not fit.",
    .example = {.sql = "TRY_STRPTIME('soon', '%H:%M') IS NULL", .yields = "true"},
}));

}  // namespace
}  // namespace nes
