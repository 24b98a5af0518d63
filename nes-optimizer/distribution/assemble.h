#pragma once

#include "nes-optimizer/cost/allocation.h"
#include "nes-optimizer/cost/plan_graph.h"

namespace nes {

// The plan with each operator on its allocated worker. Pieces of an aggregate that have come to lie
// on one worker are put together again. Only the columns that are read cross a link, unless it
// `ships_all_columns`.
Plan Assemble(const PlanGraph& pieces, const Allocation& allocation, bool ships_all_columns);

}  // namespace nes
