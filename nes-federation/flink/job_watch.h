#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/status.h"

#include "nes-federation/flink/flink_cluster.h"
#include "nes-runtime/connection.h"

namespace nes::flink {

struct Submission {
  std::string job;     // Its id.
  std::string runner;  // The jar's bytes.
  std::vector<std::string> arguments;
  // Two for the same cluster and job, since the first may be left waiting for an answer.
  std::unique_ptr<Cluster> cluster;
  std::unique_ptr<Cluster> canceller;
};

// Submits the job, and tells `show` how it stands until it has failed or a stop is requested. While
// the cluster cannot be reached it keeps trying. A job that may still run is cancelled before this
// returns.
absl::Status WatchJob(Submission submission, const std::function<void(Connection)>& show,
                      const std::stop_token& stop);

}  // namespace nes::flink
