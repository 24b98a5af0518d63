// The process's standard input. Its flags and its offset are shared with the shell, so they are
// left as they are.
#pragma once

#include <memory>

#include "absl/status/statusor.h"

#include "nes-common/file/file_root.h"
#include "nes-connectors/file/input/file_extent.h"
#include "nes-connectors/live/live_source.h"

namespace nes {

// The program reads SQL from it, so from now on it is refused as a source.
void ReserveStandardInput();

// Whether it is a pipe, a socket or a device, and not a regular file. Fails if it is none of those,
// or if `files` is confined: a daemon's standard input is not its clients'.
absl::StatusOr<bool> IsStandardInputLive(const FileRoot& files);

// From its current offset on. REQUIRES: it is not live.
absl::StatusOr<FileExtent> OpenRedirectedFile();

// Fails while the result of an earlier call exists. REQUIRES: it is live.
absl::StatusOr<std::unique_ptr<LiveInput>> WatchStandardInput(IoPool& io);

}  // namespace nes
