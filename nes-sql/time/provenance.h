// Columns that say where a row came from, carried from the sources through any subqueries.
#pragma once

#include "nes-plan/plan.h"

namespace nes::sql {

// Each adds a last column to `plan`, and returns it.

// Orders rows of equal time: by physical source, then by position in it. The rows of a window or a
// join all have the same one. It is a UINT64, but after UNNEST a text that orders the elements too.
Expression AddPosition(Plan& plan);

// When the row's worker read it. The rows of a window or a join have none, which is an error.
absl::StatusOr<Expression> AddArrivalTime(Plan& plan);

// How many rows of its source a row stands for. Those rows have none either.
absl::StatusOr<Expression> AddWeight(Plan& plan);

}  // namespace nes::sql
