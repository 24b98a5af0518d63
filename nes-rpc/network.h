// How gRPC servers and clients find each other: over TCP, or within one process.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"

#include "nes-rpc/address.h"
#include "nes-rpc/security/credentials.h"

namespace grpc {
class Channel;
class Server;
class ServerBuilder;
class ServerContext;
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

  // To `worker` or, if that is empty, the coordinator. If nothing listens there, or it cannot prove
  // its name, calls on the channel fail with Unavailable.
  virtual std::shared_ptr<grpc::Channel> Connect(const Address& address,
                                                 const std::string& worker) = 0;

  // Who has made a call. Without credentials, everyone is whom they claim to be, and an admin.
  virtual bool IsFrom(const grpc::ServerContext& /*call*/, const std::string& /*worker*/) const {
    return true;
  }
  virtual absl::StatusOr<Role> RoleOf(const grpc::ServerContext& /*call*/) const {
    return Role::kAdmin;
  }
};

// With credentials it uses TLS. Notices within about 20 seconds that a peer has vanished.
std::unique_ptr<Network> MakeTcpNetwork(std::optional<Credentials> credentials = std::nullopt);

// Opens no port, so nothing outside the process can reach its servers.
std::unique_ptr<Network> MakeInProcessNetwork();

// For a call that has found no peer: a sentence after a blank, if something did answer there.
absl::string_view SuspectCredentials(const absl::Status& failure);

absl::Status FromGrpc(const grpc::Status& status);
grpc::Status ToGrpc(const absl::Status& status);

}  // namespace nes
