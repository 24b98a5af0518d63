#pragma once

#include "grpc/client.pb.h"
#include "nes-coordinator/planning/cluster_view.h"

namespace nes {

// The workers and links as placement sees them.
proto::Topology ReportTopology(const ClusterView& cluster);

}  // namespace nes
