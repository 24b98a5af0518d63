#pragma once

#include <optional>
#include <vector>

#include "nes-plan/plan.h"

namespace nes {

// `expressions`, which read the output of `project`, rewritten to read its input. Nothing if that
// would repeat much of the projection's work: nested subqueries could double it at each level.
std::optional<std::vector<Expression>> Inline(std::vector<Expression> expressions,
                                              const plan::Project& project);

}  // namespace nes
