// How gRPC servers and clients find each other: over TCP, or within one process.
#pragma once

#include <memory>

#include "absl/status/statusor.h"

#include "nes-rpc/address.h"

namespace grpc {
class Channel;
class Server;
class ServerBuilder;
class Status;
}  // namespace grpc

namespace nes {

// Far above an ordinary frame, and enough for a few records of the greatest length.
inline constexpr int kLargestMessage = 256 << 20;

// Safe for concurrent use.
class Network {
 public:
  virtual ~Network() = default;

  // Starts the server that `builder` describes. If the port of `address` is 0, sets it to a free
  // one.
  virtual absl::StatusOr<std::unique_ptr<grpc::Server>> Serve(grpc::ServerBuilder& builder,
                                                              Address& address) = 0;

  // If nothing listens there, calls on the channel fail with Unavailable.
  virtual std::shared_ptr<grpc::Channel> Connect(const Address& address) = 0;
};

// Notices within about 20 seconds that a peer has vanished.
std::unique_ptr<Network> MakeTcpNetwork();

// Opens no port, so nothing outside the process can reach its servers.
std::unique_ptr<Network> MakeInProcessNetwork();

absl::Status FromGrpc(const grpc::Status& status);
grpc::Status ToGrpc(const absl::Status& status);

}  // namespace nes
