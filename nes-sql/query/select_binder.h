#pragma once

#include "nes-sql/query/relation_binder.h"

namespace nes::sql {

// One SELECT, with the ORDER BY and LIMIT that follow it.
absl::StatusOr<BoundBlock> BindSelect(const Select& select, const Ordering& ordering,
                                      const Relations& relations);

}  // namespace nes::sql
