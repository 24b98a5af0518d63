#pragma once

#include "grpc/worker_control.pb.h"
#include "nes-plan/outage_policy.h"

namespace nes {

proto::OutagePolicy ToProto(const OutagePolicy& policy);
OutagePolicy FromProto(const proto::OutagePolicy& message);

}  // namespace nes
