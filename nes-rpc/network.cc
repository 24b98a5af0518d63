#include "nes-rpc/network.h"

#include <array>
#include <mutex>
#include <utility>
#include <vector>

#include "grpcpp/create_channel.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"
#include "spdlog/spdlog.h"

#include "grpc/support/log.h"
#include "nes-common/status.h"

namespace nes {
namespace {

// gRPC drops a call whose status does not fit its 8 KiB of metadata, where a byte may take three.
constexpr size_t kLongestStatusMessage = 2000;

constexpr auto kTcpSettings = std::to_array<std::pair<const char*, int>>({
    {GRPC_ARG_MAX_RECEIVE_MESSAGE_LENGTH, kLargestMessage},
    {GRPC_ARG_KEEPALIVE_TIME_MS, 10'000},
    {GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 10'000},
    // Without these two, gRPC limits the pings on a quiet stream, and punishes the peer for them.
    {GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0},
    {GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 5'000},
    {GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100},
    {GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1'000},
    // By default a second daemon could bind the same port, and would get half of the calls.
    {GRPC_ARG_ALLOW_REUSEPORT, 0},
    {GRPC_ARG_ENABLE_HTTP_PROXY, 0},
    {GRPC_ARG_ENABLE_RETRIES, 0},
    {GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1},
});

// Whatever gRPC logs also reaches us as a status, which we word for the user.
void QuietenGrpc() {
  gpr_set_log_function([](gpr_log_func_args* entry) { spdlog::debug("gRPC: {}", entry->message); });
}

class TcpNetwork final : public Network {
 public:
  absl::StatusOr<std::unique_ptr<grpc::Server>> Serve(grpc::ServerBuilder& builder,
                                                      Address& address) override {
    for (const auto& [name, value] : kTcpSettings) builder.AddChannelArgument(name, value);
    builder.SetMaxReceiveMessageSize(kLargestMessage);
    int port = 0;
    builder.AddListeningPort(address.ToString(), grpc::InsecureServerCredentials(), &port);
    std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
    if (server == nullptr) {
      return absl::FailedPreconditionError(absl::StrFormat(
          "Cannot listen on %s. The port may be in use, or the host may not be this machine.",
          address.ToString()));
    }
    address.port = port;
    if (!address.IsLoopback()) {
      spdlog::warn("{} is open to the network, without encryption or authentication.",
                   address.ToString());
    }
    return server;
  }

  std::shared_ptr<grpc::Channel> Connect(const Address& address) override {
    grpc::ChannelArguments arguments;
    for (const auto& [name, value] : kTcpSettings) arguments.SetInt(name, value);
    // With the scheme spelled out, a host called "unix" stays a host.
    return grpc::CreateCustomChannel("dns:///" + address.ToString(),
                                     grpc::InsecureChannelCredentials(), arguments);
  }
};

// A server's port is its position in the list, from 1.
class InProcessNetwork final : public Network {
 public:
  absl::StatusOr<std::unique_ptr<grpc::Server>> Serve(grpc::ServerBuilder& builder,
                                                      Address& address) override {
    builder.SetMaxReceiveMessageSize(kLargestMessage);
    std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
    NES_CHECK(server != nullptr);
    grpc::ChannelArguments arguments;
    arguments.SetMaxReceiveMessageSize(kLargestMessage);
    const std::scoped_lock lock(mutex_);
    channels_.push_back(server->InProcessChannel(arguments));
    address.port = channels_.size();
    return server;
  }

  std::shared_ptr<grpc::Channel> Connect(const Address& address) override {
    const std::scoped_lock lock(mutex_);
    // An address from before a restart may lead nowhere yet. The first server then refuses the
    // call.
    const bool is_known = address.port >= 1 && address.port <= channels_.size();
    return channels_[is_known ? address.port - 1 : 0];
  }

 private:
  std::mutex mutex_;
  std::vector<std::shared_ptr<grpc::Channel>> channels_;
};

}  // namespace

std::unique_ptr<Network> MakeTcpNetwork() {
  QuietenGrpc();
  return std::make_unique<TcpNetwork>();
}

std::unique_ptr<Network> MakeInProcessNetwork() {
  QuietenGrpc();
  return std::make_unique<InProcessNetwork>();
}

absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()),
          std::string(status.message().substr(0, kLongestStatusMessage))};
}

}  // namespace nes
