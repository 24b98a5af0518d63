// Blocks whose outcome a source knows by the time that they are claimed.
#pragma once

#include <string>

#include "absl/status/status.h"

#include "nes-runtime/input/source.h"

namespace nes {

Block BlockOf(std::string bytes, Ending ending = Ending::kMore);

// Has no bytes, and reading it gives `status`. An error needs such a block of its own, so that the
// records before it count.
Block LastBlock(const absl::Status& status, Ending ending = Ending::kEnd);

}  // namespace nes
