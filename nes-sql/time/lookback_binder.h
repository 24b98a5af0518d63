// LAG and LAST with OVER.
#pragma once

#include <vector>

#include "nes-sql/scope/select_scope.h"

namespace nes::sql {

// Plans the calls with OVER that lie within `terms`, and defines them in `scope`, which is that of
// `input`. Returns `input` with their values as further columns.
absl::StatusOr<Plan> BindLookbacks(const std::vector<const Term*>& terms, Plan input,
                                   SelectScope& scope);

}  // namespace nes::sql
