// Where the table lies in a CSV input whose columns are not known.
#pragma once

#include <cstddef>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-connectors/csv/detection/opening.h"

namespace nes {

struct FoundTable {
  const Opening* opening = nullptr;
  size_t fields = 0;  // 0 if there are no rows.
  const Row* header = nullptr;
  size_t data_begin = 0;  // Within the sample.
};

// The result points into `openings`. Fails if two rows could be the header.
absl::StatusOr<FoundTable> FindTable(const std::vector<Opening>& openings, const Options& options);

}  // namespace nes
