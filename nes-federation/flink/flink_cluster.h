#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "nes-connectors/http/http_client.h"

namespace nes::flink {

// Flink's REST API, for one job. Calls wait for their answers, and must not overlap. An error is
// Unavailable if another attempt might help, and its message then completes "It ...".
class Cluster {
 public:
  // `job` is the id that it is to have: 32 hexadecimal digits.
  Cluster(std::unique_ptr<HttpClient> client, std::string job)
      : client_(std::move(client)), job_(std::move(job)) {}

  // Calls `on_run` before the request that starts the job. From then on it waits for the answer
  // even after a stop, since the job could not be cancelled before.
  absl::Status Submit(const std::string& runner, const std::vector<std::string>& arguments,
                      absl::FunctionRef<void()> on_run, const std::stop_token& stop);

  // Such as RUNNING. NotFound if the cluster has no such job.
  absl::StatusOr<std::string> ReadState(const std::stop_token& stop);

  // Why it has failed. Empty if the cluster does not say yet.
  std::string ReadFailure(const std::stop_token& stop);

  // Gives up after a few seconds.
  absl::Status Cancel();

 private:
  absl::StatusOr<std::string> Ask(HttpClient::Question question, const std::stop_token& stop,
                                  absl::Time deadline = absl::InfiniteFuture());

  const std::unique_ptr<HttpClient> client_;
  const std::string job_;
};

}  // namespace nes::flink
