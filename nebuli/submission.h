// Following a script's queries once they have started.
#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/status.h"

#include "nebuli/client.h"
#include "nebuli/output/result_printer.h"

namespace nes {

// Whether the script has neither started, shown nor stopped anything.
bool OnlyDefines(const proto::Submission& submission);

std::vector<std::string> NamesOfQueries(const proto::Submission& submission);

// Those of SHOW, EXPLAIN and the queries without INTO, in the script's order.
std::vector<Result> ResultsOf(const proto::Submission& submission);

// Prints the results and waits for the queries, showing progress meanwhile. The error names each
// query that failed.
absl::Status SeeThrough(const Client& client, const std::vector<Result>& results,
                        const std::vector<std::string>& queries, const std::stop_token& mute = {});

// Stops them all at once. Whoever waits for them learns of any error.
void StopAll(const Client& client, const std::vector<std::string>& queries);

}  // namespace nes
