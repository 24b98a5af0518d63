#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "absl/functional/any_invocable.h"
#include "absl/status/status.h"
#include "absl/time/time.h"
#include "absl/types/span.h"

#include "nes-rpc/network.h"

namespace grpc {
class ServerCompletionQueue;
class Service;
}  // namespace grpc

namespace nes {

// A daemon's gRPC server, and the one thread on which all of its streams complete, both those it
// accepts and those it dials. See Stream. Safe for concurrent use.
//
// gRPC's callback API would be shorter, but in 1.51 its threads sleep for 100 ms at a time when
// idle, which a lone row would have to wait for.
class Endpoint {
 public:
  explicit Endpoint(Network& network);
  ~Endpoint();

  // Call once, before anything else. `services` must outlive the call to Close.
  absl::Status Open(const Address& address, absl::Span<grpc::Service* const> services);

  // Cancels all calls, and returns when no handler runs any more. Harmless to repeat.
  void Close();

  // With the port that was picked.
  const Address& address() const { return address_; }
  Network& network() const { return network_; }

  // Runs `action` on the endpoint's thread after `delay`, unless it closes first.
  void After(absl::Duration delay, absl::AnyInvocable<void()> action);

  // The rest serves Stream.
  grpc::ServerCompletionQueue* queue() const { return queue_.get(); }

  // A tag for one operation on the queue.
  static void* Tag(absl::AnyInvocable<void(bool ok)> on_completion);

  // Keeps the queue running until Release, and has Close call `cancel`. False if it is too late.
  bool Hold(const void* stream, std::function<void()> cancel);
  void Release(const void* stream);

 private:
  void RunCompletions();

  Network& network_;
  Address address_;
  std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  std::unique_ptr<grpc::Server> server_;
  std::jthread thread_;

  std::mutex mutex_;
  std::condition_variable released_;
  std::map<const void*, std::function<void()>> streams_;
  bool is_closing_ = false;
};

}  // namespace nes
