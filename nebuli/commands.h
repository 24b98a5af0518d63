// What nebuli's commands do. Results go to standard output, and all else to standard error.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"

#include "nebuli/client.h"

namespace nes {

// Submits the script, prints the rows that its queries return, and waits for all of them. Ctrl-C
// stops them, or if the run `is_resumable`, ends the process. If `statistics_path` is not empty,
// writes their status there at the end.
absl::Status RunScript(const Client& client, const proto::Script& script,
                       const std::string& statistics_path, bool is_resumable);

// Returns once the queries have started, unless `waits` or one of them returns rows.
absl::Status SubmitScript(const Client& client, const proto::Script& script, bool waits);

absl::Status ExplainScript(const Client& client, const proto::Script& script, bool with_mlir);

// Of all queries if `name` is empty.
absl::Status ShowStatus(const Client& client, const std::string& name, bool as_json);

absl::Status StopQuery(const Client& client, const std::string& name);
absl::Status StopRunning(const Client& client);
absl::Status TailQuery(const Client& client, const std::string& name);
absl::Status ShowTopology(const Client& client, bool as_json);

// `placement` may be empty.
absl::Status MoveQuery(const Client& client, const std::string& name, const std::string& placement,
                       const std::vector<std::string>& off);
absl::Status DrainWorker(const Client& client, const std::string& worker, bool undoes);
absl::Status RetireWorker(const Client& client, const std::string& worker, bool is_dry_run);

}  // namespace nes
