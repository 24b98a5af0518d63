// Applications like those in Veith's talk "Latency-Aware Placement of Data Stream Analytics", which
// gives the sizes, selectivities, compression and instructions. It gives no cluster or rates, so
// those are ours.
#pragma once

#include <cstddef>
#include <random>

#include "nes-optimizer/cost/operator_graph.h"

namespace nes {

// One cloud, 70 ms from two sites that each have a gateway and two devices.
Topology MakeSites();

// With forks and joins. Its sources are on devices, and each sink is on a device or in the cloud.
OperatorGraph MakeRandomGraph(size_t operators, const Router& router, std::mt19937& random);

}  // namespace nes
