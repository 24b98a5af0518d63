#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "absl/functional/function_ref.h"

#include "grpc/worker_control.pb.h"
#include "nes-rpc/endpoint.h"

namespace nes {

template <typename Incoming, typename Outgoing>
class Stream;

// A worker's connection to its coordinator. Safe for concurrent use.
class CoordinatorLink {
 public:
  // They run on the endpoint's thread.
  struct Handlers {
    std::function<void(proto::Command)> on_command;
    std::function<void()> on_lost;
  };

  // Close the endpoint before the link goes.
  CoordinatorLink(Endpoint& endpoint, Address coordinator, Handlers handlers);

  // Dials and registers, unless the link is up or on its way up. Call it now and then.
  void Maintain(absl::FunctionRef<proto::Registration()> describe);

  // After `on_lost`, the link stays down until this is called, so that no answer to the old
  // coordinator can reach a new one.
  void AcknowledgeLoss();

  // Does nothing while the link is down.
  void Send(proto::WorkerMessage message);

  // Whether the latest attempt to register has.
  bool has_failed() const;

  // Whether so much waits to be sent that more had better be left out.
  bool is_congested() const;

 private:
  void OnCommand(proto::Command command);
  void OnClosed(const absl::Status& reason);

  Endpoint& endpoint_;
  const Address coordinator_;
  const Handlers handlers_;

  mutable std::mutex mutex_;
  std::shared_ptr<Stream<proto::Command, proto::WorkerMessage>> stream_;
  bool is_registered_ = false;
  bool has_unacknowledged_loss_ = false;
  std::string last_complaint_;  // So that the log says it once, not at each attempt.
};

}  // namespace nes
