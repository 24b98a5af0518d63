#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"

#include "nebuli/client.h"

namespace nes {

// Prints the queries' rows to standard output until they end, one query after the other: a table on
// a terminal, otherwise CSV with a header. A reader that closes the pipe early, as `head` does, is
// no error.
absl::Status PrintResults(const Client& client, const std::vector<std::string>& queries);

}  // namespace nes
