#pragma once

#include <string>

#include "absl/status/statusor.h"

#include "grpc/stored.pb.h"
#include "nes-coordinator/planning/planned_query.h"

namespace nes {

// Enough to deploy it again and to report on it, but not to place it anew.
void WritePlan(const PlannedQuery& plan, proto::StoredQuery& stored);
absl::StatusOr<PlannedQuery> ReadPlan(const std::string& name, const proto::StoredQuery& stored);

}  // namespace nes
