#pragma once

#include "absl/status/statusor.h"

#include "nes-runtime/input/format/input_format.h"

namespace nes {

// Finds the delimiter that gives the most regular rows, then the header, then each column's type.
// A query reads the input by DetectLayout with the result, as it would with a declared schema.
absl::StatusOr<Inference> InferCsvSchema(const Sample& sample, const Options& options);

}  // namespace nes
