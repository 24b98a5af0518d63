#include "nes-common/worker_traits.h"

#include <cmath>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-common/time/duration.h"

namespace nes {
namespace {

absl::Status CheckCpu(absl::string_view value) {
  if (double cores = 0; absl::SimpleAtod(value, &cores) && cores > 0) return absl::OkStatus();
  return InvalidInput(
      "`cpu` must be more than 0, such as 0.5. To keep operators away, set capacity = 0.");
}

absl::Status CheckLocation(absl::string_view value) {
  if (Coordinates::Parse(value)) return absl::OkStatus();
  return InvalidInput("`location` takes latitude and longitude, such as '52.52, 13.40', not %s.",
                      Excerpt(value));
}

absl::Status CheckLatency(absl::string_view value) {
  if (ParseDuration(value).value() != absl::InfiniteDuration()) return absl::OkStatus();
  return InvalidInput("`latency` must be finite, such as '20 MS'.");
}

absl::Status CheckBandwidth(absl::string_view value) {
  if (ParseBandwidth(value)) return absl::OkStatus();
  return InvalidInput("`bandwidth` takes bytes or bits, such as '1 MB' or '8 Mbit', not %s.",
                      Excerpt(value));
}

}  // namespace

std::vector<OptionDeclaration> TraitOptions() {
  return {
      {.name = "capacity",
       .kind = OptionKind::kCount,
       .aliases = {"max_operators"},
       .summary = "How many operators it can hold, not counting sources, sinks, projections and "
                  "unions. Default: no limit."},
      {.name = "cpu",
       .kind = OptionKind::kNumber,
       .summary = "Its computing power, in cores of a server. Default: its threads.",
       .check = CheckCpu},
      {.name = "memory",
       .kind = OptionKind::kBytes,
       .summary = "What one query's operators may be planned to use. Default: its machine's, less "
                  "its own."},
      {.name = "location",
       .summary =
           "Latitude and longitude, from which a link's latency is guessed until it is measured.",
       .check = CheckLocation},
      {.name = "latency",
       .kind = OptionKind::kDuration,
       .summary = "Of its links to downstream workers, one way. Default: measured.",
       .check = CheckLatency},
      {.name = "bandwidth",
       .summary = "Of those links, for each second: '1 MB' or '8 Mbit'. Default: measured.",
       .check = CheckBandwidth},
  };
}

bool IsTraitOfLinks(absl::string_view trait) { return trait == "latency" || trait == "bandwidth"; }

std::string TraitOfLink(absl::string_view trait, absl::string_view downstream) {
  return absl::StrCat(trait, ".", downstream);
}

Options TraitsTowards(const WorkerTraits& traits, absl::string_view downstream) {
  static const std::vector<OptionDeclaration> declared = TraitOptions();
  Options::Values values;
  for (const OptionDeclaration& option : declared) {
    auto found = traits.find(TraitOfLink(option.name, downstream));
    if (found == traits.end()) found = traits.find(option.name);
    if (found != traits.end()) values[option.name] = found->second;
  }
  return Options::Make(declared, std::move(values)).value();
}

std::optional<double> ParseBandwidth(absl::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  if (!absl::ConsumeSuffix(&text, "/s")) absl::ConsumeSuffix(&text, "ps");
  // People write "mb" for either.
  if (absl::EndsWith(text, "mb") || absl::EndsWith(text, "gb")) return std::nullopt;
  double unit = absl::ConsumeSuffix(&text, "bit") || absl::ConsumeSuffix(&text, "b") ? 0.125 : 1;
  if (unit == 1) absl::ConsumeSuffix(&text, "B");
  const size_t prefix = text.empty()
                            ? absl::string_view::npos
                            : absl::string_view("KMG").find(absl::ascii_toupper(text.back()));
  if (prefix != absl::string_view::npos) {
    unit *= std::pow(1000, prefix + 1);
    text.remove_suffix(1);
  }
  double number = 0;
  const bool is_valid =
      absl::SimpleAtod(text, &number) && number > 0 && std::isfinite(number * unit);
  return is_valid ? std::optional(number * unit) : std::nullopt;
}

std::optional<Coordinates> Coordinates::Parse(absl::string_view text) {
  const std::vector<absl::string_view> parts = absl::StrSplit(text, ',');
  Coordinates place;
  const bool is_valid = parts.size() == 2 && absl::SimpleAtod(parts[0], &place.latitude) &&
                        absl::SimpleAtod(parts[1], &place.longitude) &&
                        std::abs(place.latitude) <= 90 && std::abs(place.longitude) <= 180;
  return is_valid ? std::optional(place) : std::nullopt;
}

}  // namespace nes
