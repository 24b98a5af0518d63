#pragma once

#include <memory>

#include "absl/status/statusor.h"

#include "nes-plan/plan.h"
#include "nes-runtime/connector_context.h"
#include "nes-runtime/dataflow/feed.h"
#include "nes-runtime/rows.h"
#include "nes-runtime/statistics.h"

namespace nes {

// Opens a physical source. Each task of the feed reads one block, splits it, leaves out the rows
// that are bad or late, and passes on the rest with their columns still unconverted.
//
// `event_time` computes the source's event time, if it has one. `statistics` must outlive the feed.
absl::StatusOr<std::unique_ptr<Feed>> OpenSourceFeed(const plan::Source& source,
                                                     std::unique_ptr<const Transform> event_time,
                                                     const ConnectorContext& context,
                                                     Statistics& statistics);

}  // namespace nes
