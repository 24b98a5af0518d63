#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "absl/time/time.h"

#include "grpc/worker_control.pb.h"
#include "nes-rpc/endpoint.h"

namespace nes {

// What connected workers said of themselves, by name. Each address is one that its peers can dial.
using Registrations = std::map<std::string, proto::Registration>;

// The workers that are connected now, and the way to talk to them. Safe for concurrent use.
class WorkerRegistry {
 public:
  // They run on the endpoint's thread, without the registry's lock.
  struct Handlers {
    std::function<void(const std::string& worker, proto::WorkerMessage)> on_message;
    std::function<void(const proto::Registration&)> on_arrival;
    std::function<void(const std::string& worker)> on_lost;
  };

  WorkerRegistry(Handlers handlers, proto::Command::Welcome welcome);
  ~WorkerRegistry();

  // Open the endpoint with this service, then call Serve. Close the endpoint before this goes.
  grpc::Service* service();
  void Serve(Endpoint& endpoint);

  Registrations connected() const;

  // False if the worker is not connected.
  bool Send(const std::string& worker, proto::Command command);

  // How many registrations there have been.
  uint64_t arrivals() const;

  // Waits until there have been more than `seen`. False at the deadline, or once waiting has ended.
  bool AwaitArrival(uint64_t seen, absl::Time deadline) const;
  void EndWaiting();

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace nes
