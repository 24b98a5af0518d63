#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-common/data/schema.h"
#include "nes-common/options.h"
#include "nes-plan/quality/utility_curve.h"

namespace nes {

// What a query says about the worth of late or partial results. docs/overload.md has the meaning.
struct Quality {
  Options::Values settings;  // That it was made from, and that travel to the workers.

  double priority = 1;
  UtilityCurve delay;
  bool may_shed = false;  // Then it has a curve for delay too.
  UtilityCurve share;
  std::string value_column;  // Empty for random drops.
  UtilityCurve value;

  // Takes values for QualityOptions, and checks them.
  static absl::StatusOr<Quality> Make(Options::Values settings);

  // Whether the query asks for anything.
  bool is_set() const { return !settings.empty(); }

  // The delay in seconds up to which a result keeps about all its worth. REQUIRES: it has a curve.
  double LatencyGoal() const;

  double LeastShare() const { return share.empty() ? 0 : share.points().front().position; }

  // Of a source with these columns. Nothing if it lacks that one, or if there is none.
  std::optional<size_t> FindValueColumn(const Schema& schema) const;

  // For `explain`: a line for each thing that it asks for.
  std::vector<std::string> Describe() const;
};

std::vector<OptionDeclaration> QualityOptions();

}  // namespace nes
