#include "nes-common/time/zone.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

#include "nes-common/status.h"
#include "nes-common/suggestion.h"

namespace nes {
namespace {

// Abseil would take a path too, or "localtime", which differs from worker to worker.
bool IsZoneName(absl::string_view name) {
  const auto allowed = [](char character) {
    return absl::ascii_isalnum(character) || absl::StrContains("/_+-", character);
  };
  return !name.empty() && absl::ascii_isupper(name[0]) && std::ranges::all_of(name, allowed);
}

}  // namespace

absl::StatusOr<absl::TimeZone> LoadZone(absl::string_view name) {
  if (absl::EqualsIgnoreCase(name, "UTC")) return absl::UTCTimeZone();
  if (absl::TimeZone zone; IsZoneName(name) && absl::LoadTimeZone(name, &zone)) return zone;
  return InvalidInput(
      "Unknown time zone %s. Give a name from the tz database, such as 'Europe/Berlin', and check "
      "that tzdata is installed.",
      Excerpt(name));
}

}  // namespace nes
