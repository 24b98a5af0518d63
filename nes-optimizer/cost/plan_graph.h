#pragma once

#include <vector>

#include "nes-optimizer/cost/observations.h"
#include "nes-optimizer/cost/operator_graph.h"
#include "nes-plan/plan.h"

namespace nes {

// A plan's operators with their estimated figures: the observed ones, or else the usual ones for
// their kind. A part that several Shares read is there once.
struct PlanGraph {
  // Sources, the sink and the readers of a Share are pinned to the workers that they have.
  PlanGraph(const Plan& plan, const Router& router, const Recall& recall, bool ships_all_columns);

  OperatorGraph graph;
  // For each operator of the graph:
  std::vector<Plan> plans;
  std::vector<std::vector<bool>> wanted;  // Which of its columns are read further on.
};

}  // namespace nes
