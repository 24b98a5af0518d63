#pragma once

#include <memory>

#include "absl/status/statusor.h"

#include "nes-plan/operators/infer.h"
#include "nes-runtime/dataflow/expander.h"

namespace nes {

// Runs the model on as many rows at a time as have come, if it takes batches. It waits for none.
absl::StatusOr<std::unique_ptr<Expander>> MakeInference(const plan::Infer& infer,
                                                        const Schema& input);

}  // namespace nes
