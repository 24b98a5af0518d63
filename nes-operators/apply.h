#pragma once

#include <memory>

#include "absl/status/statusor.h"

#include "nes-plan/operators/apply.h"
#include "nes-runtime/dataflow/expander.h"
#include "nes-runtime/dataflow/row_operator.h"

namespace nes {

// Runs a registered RowOperator, and adds the other columns of `input` to what that makes.
absl::StatusOr<std::unique_ptr<Expander>> MakeApply(const plan::Apply& apply, const Schema& input);

// The same for any RowOperator. `declared` must live as long as that.
std::unique_ptr<Expander> MakeApplier(const OperatorDeclaration& declared,
                                      std::unique_ptr<RowOperator> function, const Schema& input);

}  // namespace nes
