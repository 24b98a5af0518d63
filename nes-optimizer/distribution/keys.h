// The keys by which an operator can be split into several that each take some of the rows.
#pragma once

#include <cstddef>
#include <vector>

#include "nes-plan/plan.h"

namespace nes {

// A column for each input. Rows that differ in it never affect each other.
using SplitKey = std::vector<size_t>;

// Empty if the operator cannot be split.
std::vector<SplitKey> ListSplitKeys(const Plan& plan);

// Whether tags show that no value of `key` occurs on two workers. `sides` has, for each input of an
// operator, a stream from each of the same workers.
bool IsPinnedByTags(const SplitKey& key, const std::vector<std::vector<Plan>>& sides);

}  // namespace nes
