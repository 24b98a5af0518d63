// What workers have found out about sources, for people to read.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-plan/inspector.h"
#include "nes-plan/plan.h"

namespace nes {

using AskWorker =
    std::function<absl::StatusOr<Inspection>(const std::string& worker, const InspectionRequest&)>;

// For EXPLAIN: a few lines for each of the first files. One that cannot be looked at gets the
// reason.
std::string DescribeDetection(const std::vector<Plan>& fragments, const AskWorker& ask);

// For DESCRIBE: the CREATE statements that read the source as `inspection` has found it.
std::string WriteDefinitions(const Connector& given, const Inspection& inspection);

}  // namespace nes
