// What a query loses with a worker that will not come back.
#pragma once

#include <set>
#include <string>

#include "nes-coordinator/query/generation.h"

namespace nes {

// The worker, and all whose rows pass through it.
std::set<std::string> ListBranch(const PlannedQuery& plan, const std::string& worker);

// Lines that each begin with a line end: the sources that end, and what is known to be undelivered.
std::string DescribeLosses(const Generation& generation, const std::set<std::string>& branch);

}  // namespace nes
