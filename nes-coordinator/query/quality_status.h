#pragma once

#include <map>
#include <string>

#include "grpc/client.pb.h"
#include "grpc/worker_control.pb.h"
#include "nes-plan/quality/quality.h"

namespace nes {

// Sets a query's latency, utility and kept share from its workers' reports, and warns of drops.
void DescribeQuality(const Quality& quality,
                     const std::map<std::string, const proto::Report*>& reports,
                     proto::QueryStatus& status);

}  // namespace nes
