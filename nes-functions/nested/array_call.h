// What native functions on arrays share.
#pragma once

#include <functional>

#include "nes-common/data/array.h"
#include "nes-functions/expression_builder.h"
#include "nes-functions/native/native_call.h"

namespace nes {

struct ArrayFunction {
  Type result = Type::kNull;
  bool may_return_null = false;
  // Gets the call's first argument as `array`.
  std::function<void(const ArrayView& array, NativeCall& call)> run;
};

// REQUIRES: the first of `arguments` is an array.
Value CallOnArray(ExpressionBuilder& builder, ArrayFunction function,
                  absl::Span<const Value> arguments);

// Makes `array` the result, or fails the call if it is too large.
void ReturnArray(const ArrayBuilder& array, NativeCall& call);

// Makes an element the result, which may be NULL. A text is not copied.
void ReturnElement(const ArrayView& array, size_t index, NativeCall& call);

}  // namespace nes
