// From plans to running code. All of these are safe for concurrent use.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

#include "nes-compiler/code_cache.h"
#include "nes-compiler/step.h"
#include "nes-operators/group_layout.h"
#include "nes-plan/plan.h"
#include "nes-runtime/rows.h"

namespace nes {

absl::StatusOr<std::unique_ptr<const Transform>> CompileTransform(const Schema& input,
                                                                  absl::Span<const Step> steps,
                                                                  CodeCache& cache);

absl::StatusOr<std::unique_ptr<const Combiner>> CompileCombiner(const Aggregate& aggregate,
                                                                CodeCache& cache);

// The MLIR that would be compiled for a fragment, with a comment above each module.
std::string DescribeGeneratedCode(const Plan& fragment);

}  // namespace nes
