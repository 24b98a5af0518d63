// The code for a pipeline's stateless steps.
//
// Each condition of a filter becomes a loop without branches that narrows the selection, and all
// computed columns together become one more. Between the loops, the source converts the columns
// that the next one reads, for the rows that are left.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/types/span.h"

#include "nes-common/data/batch.h"
#include "nes-compiler/backend/ir_builder.h"
#include "nes-compiler/codegen/kernel_data.h"
#include "nes-compiler/step.h"

namespace nes {

// Runs over the first `count` rows of `selection`, and returns how many are left in it.
using TransformKernel = uint64_t (*)(const KernelWord* parameters, KernelContext* context,
                                     const ColumnData* input, uint32_t* selection, uint64_t count,
                                     const ColumnData* output);

struct TransformCode {
  struct Loop {
    std::string function;       // A TransformKernel.
    std::vector<size_t> reads;  // Input columns.
  };

  std::vector<Loop> filters;
  std::vector<size_t> last_loops;  // For each filter step, its last one among those.
  std::optional<Loop> projection;  // Fills the output columns that are not copies.
  Schema output;
  std::vector<std::optional<size_t>> copies;  // For each output column, the input that it is.
};

TransformCode GenerateTransform(const Schema& input, absl::Span<const Step> steps, IrBuilder& ir,
                                KernelData& data);

}  // namespace nes
