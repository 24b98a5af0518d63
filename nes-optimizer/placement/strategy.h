#pragma once

#include <string>

#include "nes-common/registry.h"
#include "nes-optimizer/topology.h"
#include "nes-plan/plan.h"

namespace nes {

// Decides which worker runs each operator. All strategies give the same rows.
struct PlacementStrategy {
  std::string name;
  std::string summary;
  // `plan` is the input of a sink at the routes' destination. Its sources are placed, on workers at
  // which routes start. Returns it with every operator placed, each on the route of its inputs.
  Plan (*place)(const Plan& plan, const Routes& routes) = nullptr;
};

using PlacementRegistration = Registration<PlacementStrategy>;

}  // namespace nes
