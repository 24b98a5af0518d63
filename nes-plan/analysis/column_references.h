// Which columns an expression reads, and how to point it at others.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "nes-common/data/schema.h"
#include "nes-plan/expression.h"

namespace nes {

// Whether each column that `expression` reads is in `input`, as it expects it.
bool Reads(const Expression& expression, const Schema& input);

// The columns of a row of `width` that `expression` reads, in order.
std::vector<size_t> ColumnsOf(const Expression& expression, size_t width);

// The same computation over rows of `input`, in which column c has moved to `positions[c]`.
// REQUIRES: each column that it reads has a position, with a column of the same type.
Expression Rebase(const Expression& expression, const std::vector<std::optional<size_t>>& positions,
                  const Schema& input);

// The same computation over rows of `part`, which are the columns from `first` on of rows of
// `width`. Nothing if it reads others.
std::optional<Expression> RestrictTo(const Expression& expression, size_t width, size_t first,
                                     const Schema& part);

}  // namespace nes
