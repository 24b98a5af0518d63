#pragma once

#include <memory>

#include "absl/status/statusor.h"

#include "nes-common/data/schema.h"
#include "nes-plan/connector.h"
#include "nes-runtime/connector_context.h"
#include "nes-runtime/dataflow/outlet.h"
#include "nes-runtime/statistics.h"

namespace nes {

// Opens a sink for rows of `schema`. `statistics` must outlive the outlet.
absl::StatusOr<std::unique_ptr<Outlet>> OpenSinkOutlet(const Connector& connector,
                                                       const Schema& schema,
                                                       const ConnectorContext& context,
                                                       Statistics& statistics);

}  // namespace nes
