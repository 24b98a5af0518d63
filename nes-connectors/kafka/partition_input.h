#pragma once

#include <memory>

#include "absl/status/statusor.h"

#include "nes-connectors/live/live_source.h"

namespace nes {

// The messages of the one partition that `options` name. Their attributes are the key and the
// timestamp, as far as the options ask for them. Its place is how many partitions the query reads,
// and the next offset.
absl::StatusOr<std::unique_ptr<LiveInput>> ReadPartition(const Options& options,
                                                         const ConnectorContext& context);

}  // namespace nes
