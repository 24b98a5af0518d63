#pragma once

#include <memory>

#include "nes-common/file/file_descriptor.h"
#include "nes-connectors/live/live_source.h"

namespace nes {

// Replays a regular file at a steady pace. Whatever ends in `terminator` counts as a line, so a
// header does too.
std::unique_ptr<LiveInput> PaceFile(FileDescriptor file, char terminator, double lines_per_second,
                                    IoPool& io);

}  // namespace nes
