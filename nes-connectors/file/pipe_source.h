#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"

#include "nes-common/file/file_descriptor.h"
#include "nes-runtime/input/source.h"

namespace nes {

// A live source over a pipe or a device, which waits on the I/O pool. What arrives while the
// workers are busy gathers into one block; when that is full, reading pauses and the writer is held
// back. It ends when the last writer closes. REQUIRES: `descriptor` does not block.
absl::StatusOr<std::unique_ptr<Source>> OpenPipeSource(std::string name, FileDescriptor descriptor,
                                                       const ConnectorContext& context);

}  // namespace nes
