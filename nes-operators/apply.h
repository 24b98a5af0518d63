#pragma once

#include <memory>

#include "absl/status/statusor.h"

#include "nes-plan/operators/apply.h"
#include "nes-runtime/dataflow/expander.h"

namespace nes {

// Runs a registered RowOperator, and adds the other columns of `input` to what that makes.
absl::StatusOr<std::unique_ptr<Expander>> MakeApply(const plan::Apply& apply, const Schema& input);

}  // namespace nes
