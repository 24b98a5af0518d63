// WITH and UNION.
#pragma once

#include <cstddef>
#include <vector>

#include "nes-sql/query/relation_binder.h"

namespace nes::sql {

absl::StatusOr<BoundBlock> BindBlock(const Block& block, Relations relations);

// Refuses a plan that has too many operators to handle quickly. Names from WITH can double it at
// each step.
absl::Status CheckPlanLimits(const Plan& plan);

// For each column of `wanted`, the position of its namesake in `given`. Both must have the same
// names. The descriptions are for the error, as in "the sink".
absl::StatusOr<std::vector<size_t>> PairByName(const Schema& wanted,
                                               absl::string_view wanted_description,
                                               const Schema& given,
                                               absl::string_view given_description);

}  // namespace nes::sql
