#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "nes-connectors/live/live_source.h"

namespace nes {

// Opens the file anew for each sample, and reads it to its end, whatever size it claims. That is
// how drivers offer their readings under /sys and /proc. It must be a regular file now.
absl::StatusOr<std::unique_ptr<LiveInput>> PollPath(const std::string& path,
                                                    absl::Duration interval,
                                                    const ConnectorContext& context);

}  // namespace nes
