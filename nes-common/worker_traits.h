// What a worker's flags or CREATE WORKER say of its size, its place and its links.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "nes-common/options.h"

namespace nes {

// By the names of TraitOptions, in canonical spelling. The latency or bandwidth of just one link
// has the name that TraitOfLink gives.
using WorkerTraits = Options::Values;

std::vector<OptionDeclaration> TraitOptions();

bool IsTraitOfLinks(absl::string_view trait);
std::string TraitOfLink(absl::string_view trait, absl::string_view downstream);

// Those that hold for the link to `downstream`. REQUIRES: `traits` are valid.
Options TraitsTowards(const WorkerTraits& traits, absl::string_view downstream = "");

// In bytes a second, from "1 MB" or "8 Mbit/s". Nothing if it is not clear which is meant.
std::optional<double> ParseBandwidth(absl::string_view text);

struct Coordinates {
  double latitude = 0;
  double longitude = 0;

  // Reads "52.52, 13.40".
  static std::optional<Coordinates> Parse(absl::string_view text);
};

}  // namespace nes
