#pragma once

#include <vector>

#include "nes-sql/tree/signals.h"

namespace nes::sql {

// Turns each PREV within `term` into a call of LAG over the pattern's order, which so becomes part
// of each row, and appends a copy of that to `calls`.
absl::Status RewritePrev(const PatternCore& core, Term& term, std::vector<Term>& calls);

}  // namespace nes::sql
