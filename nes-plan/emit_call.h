// What the engine does around a function's `emit`. Compiled code and folded constants share it.
#pragma once

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"

#include "nes-functions/expression_builder.h"
#include "nes-plan/expression.h"

namespace nes {

// Uses `emit_argument` at most once for each argument. REQUIRES: `call` is a call.
Value EmitCall(ExpressionBuilder& builder, const Expression& call,
               absl::FunctionRef<Value(const Expression&)> emit_argument);

// Whether any of `values` is NULL.
Value EmitAnyNull(ExpressionBuilder& builder, absl::Span<const Value> values);

}  // namespace nes
