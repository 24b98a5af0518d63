#pragma once

#include <atomic>
#include <memory>
#include <stop_token>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "grpc/client.pb.h"
#include "nes-rpc/network.h"

namespace nes {

// With the credentials in `folder` or, if that is empty, in the one that NES_CREDENTIALS names.
absl::StatusOr<std::unique_ptr<Network>> MakeClientNetwork(std::string folder);

// The calls of client.proto. An error says so if the coordinator cannot be reached. Safe for
// concurrent use.
class Client {
 public:
  Client(Network& network, Address coordinator);

  // Gives a coordinator on TCP a moment to come up. If it does not, the next call says so.
  void AwaitConnection() const;

  // Copies whose calls give up: as Cancelled once `stop` is requested, or after `limit`.
  Client Until(std::stop_token stop) const;
  Client Within(absl::Duration limit) const;

  absl::StatusOr<proto::Submission> Submit(const proto::Script& script) const;
  absl::StatusOr<proto::Explanation> Explain(const proto::Script& script, bool with_mlir) const;
  absl::StatusOr<proto::StatusReply> GetStatus(const std::string& name) const;
  absl::StatusOr<proto::QueryStatus> Wait(const std::string& name) const;
  absl::StatusOr<proto::QueryStatus> Stop(const std::string& name) const;
  absl::StatusOr<proto::Topology> GetTopology() const;
  absl::StatusOr<proto::QueryStatus> Move(const proto::MoveRequest& request) const;
  absl::StatusOr<proto::Drained> Drain(const proto::DrainRequest& request) const;
  absl::StatusOr<proto::Retirement> Retire(const proto::RetireRequest& request) const;

  // Returns when the query has ended, or with the first error of `consume`.
  absl::Status Tail(const std::string& name,
                    absl::FunctionRef<absl::Status(const proto::Results&)> consume) const;

 private:
  template <typename Reply, typename Request, typename Method>
  absl::StatusOr<Reply> Call(Method method, const Request& request) const;

  absl::Status Explained(const grpc::Status& status) const;

  Address coordinator_;
  std::shared_ptr<grpc::Channel> channel_;
  std::shared_ptr<std::atomic<bool>> was_reached_ = std::make_shared<std::atomic<bool>>(false);
  std::stop_token stop_;
  absl::Duration limit_ = absl::InfiniteDuration();
};

}  // namespace nes
