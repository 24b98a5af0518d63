#pragma once

#include <vector>

#include "absl/status/statusor.h"

#include "nes-optimizer/placement/strategy.h"
#include "nes-optimizer/topology.h"
#include "nes-plan/plan.h"

namespace nes {

// Takes a bound query through the rules, placement and cutting, and returns its fragments. The last
// one holds the sink. Fails if a source's rows cannot reach the sink.
absl::StatusOr<std::vector<Plan>> Optimize(const Plan& query, const Topology& topology,
                                           const PlacementStrategy& strategy);

}  // namespace nes
