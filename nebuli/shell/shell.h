#pragma once

#include <string>

#include "absl/status/status.h"

namespace nes {

// Reads statements and commands until the input ends, against the coordinator at `server` or, if
// that is empty, an embedded cluster. No error ends it. Without a terminal it shows no prompts,
// waits for its queries at the end, and then fails if anything has.
//
// REQUIRES: the process has no other thread yet.
absl::Status RunShell(const std::string& server, const std::string& credentials);

}  // namespace nes
