#pragma once

#include <vector>

#include "absl/status/statusor.h"

#include "nes-plan/plan.h"
#include "nes-sql/catalog.h"
#include "nes-sql/tree/query.h"

namespace nes::sql {

// The plan for one SELECT or a union of them, without a sink.
absl::StatusOr<Plan> BindSelects(const Selects& selects, const Catalog& catalog);

// For each column of `wanted`, the position of its namesake in `given`. Both must have the same
// names. The descriptions are for the error, as in "the sink".
absl::StatusOr<std::vector<size_t>> PairByName(const Schema& wanted,
                                               absl::string_view wanted_description,
                                               const Schema& given,
                                               absl::string_view given_description);

}  // namespace nes::sql
