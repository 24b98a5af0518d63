// How a CSV input holds the columns of a known schema.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-connectors/csv/csv_records.h"
#include "nes-runtime/input/format/input_format.h"

namespace nes {

struct DetectedLayout {
  CsvLayout layout;
  Detection detection;  // Without its format.
};

// The delimiter is the one under which a row names the columns or, failing that, under which most
// rows fit them. Lines above a header are titles, unless they look like data.
absl::StatusOr<DetectedLayout> DetectLayout(const Sample& sample, const Expectation& expected);

}  // namespace nes
