#pragma once

#include <stop_token>

#include "absl/status/status.h"

#include "grpc/worker_control.pb.h"
#include "nes-worker/resources.h"

namespace nes {

// Carries out an INSERT, or empties a table in memory. It waits for a database for ten seconds, or
// until `stop` is requested. Afterwards the worker's lookups see the change.
absl::Status ChangeTable(const proto::Command::ChangeTable& command,
                         const WorkerResources& resources, const std::stop_token& stop);

}  // namespace nes
