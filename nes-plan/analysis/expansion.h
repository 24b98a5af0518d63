// What Unnest, Lookup, Apply and Infer have in common: they keep no state, and make any number of
// rows of each. Their own columns come first, and the last of those orders the rows that one has
// made.
#pragma once

#include <optional>

#include "nes-plan/plan.h"

namespace nes {

struct ExpansionShape {
  size_t own_columns = 0;
  size_t used_up_columns = 0;  // The input's first, which go no further. The others follow.

  size_t ordinal_column() const { return own_columns - 1; }
};

// Nothing if the operator is of another kind.
std::optional<ExpansionShape> ShapeOf(const Plan& plan);

inline bool IsExpansion(const Plan& plan) { return ShapeOf(plan).has_value(); }

// The same computation over the input of `expansion` as `expression` is over its output. Nothing if
// it reads one of the operator's own columns.
std::optional<Expression> MoveBeforeExpansion(const Expression& expression, const Plan& expansion);

}  // namespace nes
