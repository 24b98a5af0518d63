#pragma once

#include <stop_token>

#include "absl/status/statusor.h"

#include "nes-plan/inspector.h"
#include "nes-runtime/connector_context.h"

namespace nes {

// A worker's answer to the planner. It leaves `worker` empty.
//
// A live source is opened only to infer its schema. That waits for its first rows, until `stop` is
// requested or for 30 seconds, and leaves the source on the context's shelf.
absl::StatusOr<Inspection> InspectSource(const InspectionRequest& request,
                                         const ConnectorContext& context,
                                         const std::stop_token& stop);

}  // namespace nes
