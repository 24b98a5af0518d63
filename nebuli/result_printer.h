#pragma once

#include <string>

#include "absl/status/status.h"

#include "nebuli/client.h"

namespace nes {

// Prints a query's rows to standard output until it ends: a table on a terminal, otherwise CSV with
// a header. A reader that closes the pipe early, as `head` does, is no error.
absl::Status PrintResults(const Client& client, const std::string& query);

}  // namespace nes
