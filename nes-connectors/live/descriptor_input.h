#pragma once

#include <memory>

#include "absl/status/statusor.h"

#include "nes-common/file/file_descriptor.h"
#include "nes-connectors/live/live_source.h"

namespace nes {

// Reads a pipe, a device or a socket until its last writer closes it.
// REQUIRES: `descriptor` does not block.
absl::StatusOr<std::unique_ptr<LiveInput>> WatchDescriptor(FileDescriptor descriptor, IoPool& io);

}  // namespace nes
