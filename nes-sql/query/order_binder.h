// DISTINCT, ORDER BY and LIMIT.
#pragma once

#include <optional>

#include "nes-plan/plan.h"
#include "nes-sql/binder/term_binder.h"
#include "nes-sql/tree/query.h"

namespace nes::sql {

// A select list with the rows that it is over.
struct SelectList {
  // How those rows fall into windows. The first column is the start of any that they are in.
  enum class Windows : uint8_t { kNone, kOfOneRow, kOfManyRows, kPerKey };

  Plan input;
  plan::Project output;
  Windows windows = Windows::kNone;
  std::optional<Location> distinct;  // Of the SELECT, if it is DISTINCT.
};

// The plan for the whole list. DISTINCT and ORDER BY work on each window or, without any, on the
// whole input. `scope` is that of the list's input.
absl::StatusOr<Plan> BindOrdering(const Ordering& ordering, const SelectList& list, Scope& scope);

}  // namespace nes::sql
