// Short sequences of ExpressionBuilder's operations that several functions need.
#pragma once

#include "nes-functions/expression_builder.h"

namespace nes {

Value IsNegative(ExpressionBuilder& builder, Value number);

// Both are false for types other than floats.
Value IsNan(ExpressionBuilder& builder, Value value);
Value IsInfinite(ExpressionBuilder& builder, Value value);

// Like Less, but nan sorts last. Were it unordered, a least or greatest value would depend on the
// order in which the values come.
Value SortsBefore(ExpressionBuilder& builder, Value left, Value right);

// Whether a condition is TRUE, rather than FALSE or NULL.
Value Holds(ExpressionBuilder& builder, Value condition);

// Whether a number has survived a conversion. An integer must keep its value. A float may round,
// but not overflow.
Value Fits(ExpressionBuilder& builder, Value original, Value converted);

// Any integer as an INT64. One that is too large becomes the largest.
Value SaturateToInt64(ExpressionBuilder& builder, Value integer);

// A TIMESTAMP as it is, or the one for an integer of milliseconds. Fails if that is out of range.
Value ToTimestamp(ExpressionBuilder& builder, Value time);

// Rounds a float towards zero, and leaves an integer as it is.
Value Truncate(ExpressionBuilder& builder, Value number);

template <typename... Doubles>
LibraryFunction FromLibrary(absl::string_view name, double (*function)(Doubles...)) {
  return {.name = name, .address = reinterpret_cast<void*>(function)};
}

}  // namespace nes
