#pragma once

#include "absl/status/statusor.h"

#include "nes-common/options.h"

namespace nes {

// mean · (1 + sin(frequency · t)) rows a second, which is steady if the frequency is 0.
struct Rate {
  double mean = 0;
  double frequency = 0;

  // From generator_rate_type and generator_rate_config.
  static absl::StatusOr<Rate> Of(const Options& options);

  // The rows of the first `seconds`.
  double RowsBy(double seconds) const;
};

}  // namespace nes
