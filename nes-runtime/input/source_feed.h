#pragma once

#include <memory>

#include "absl/status/statusor.h"

#include "nes-plan/plan.h"
#include "nes-runtime/connector_context.h"
#include "nes-runtime/dataflow/feed.h"
#include "nes-runtime/rows.h"
#include "nes-runtime/statistics.h"

namespace nes {

// Opens a physical source. The feed has a task for each block; see block_task.h.
//
// `event_time` computes the source's event time, if it has one. `statistics` must outlive the feed.
absl::StatusOr<std::unique_ptr<Feed>> OpenSourceFeed(const plan::Source& source,
                                                     std::unique_ptr<const Transform> event_time,
                                                     const ConnectorContext& context,
                                                     Statistics& statistics);

}  // namespace nes
