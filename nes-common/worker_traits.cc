#include "nes-common/worker_traits.h"

#include <cmath>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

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
       .summary = "What placement may plan to use. Default: that of its machine."},
      {.name = "location",
       .summary =
           "Latitude and longitude, from which a link's latency is guessed until it is measured.",
       .check = CheckLocation},
      {.name = "latency",
       .kind = OptionKind::kDuration,
       .summary = "Of its links to downstream workers, one way. Default: measured.",
       .check = CheckLatency},
      {.name = "bandwidth",
       .kind = OptionKind::kBytes,
       .summary = "Of those links, in bytes a second. Default: measured."},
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

std::optional<Coordinates> Coordinates::Parse(absl::string_view text) {
  const std::vector<absl::string_view> parts = absl::StrSplit(text, ',');
  Coordinates place;
  const bool is_valid = parts.size() == 2 && absl::SimpleAtod(parts[0], &place.latitude) &&
                        absl::SimpleAtod(parts[1], &place.longitude) &&
                        std::abs(place.latitude) <= 90 && std::abs(place.longitude) <= 180;
  return is_valid ? std::optional(place) : std::nullopt;
}

}  // namespace nes
