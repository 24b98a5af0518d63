#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/status.h"

#include "nebuli/client.h"

namespace nes {

// What one statement puts on standard output.
struct Result {
  std::string query;  // Whose rows it is. If empty, it is `text`.
  std::string text;
};

// Prints the results one after the other, each query's until it ends: a table on a terminal,
// otherwise CSV with a header. Rows that come after `mute` is requested are read but not printed. A
// reader that closes the pipe early, as `head` does, is no error.
absl::Status PrintResults(const Client& client, const std::vector<Result>& results,
                          const std::stop_token& mute = {});

// All rows of a query that has few, as a table.
absl::StatusOr<std::string> TabulateResults(const Client& client, const std::string& query);

}  // namespace nes
