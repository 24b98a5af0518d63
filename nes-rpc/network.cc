#include "nes-rpc/network.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/resource_quota.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"
#include "grpcpp/server_context.h"
#include "spdlog/spdlog.h"

#include "grpc/support/log.h"
#include "nes-common/status.h"
#include "nes-rpc/security/tls.h"

namespace nes {
namespace {

// gRPC drops a call whose status does not fit its 8 KiB of metadata, where a byte may take three.
constexpr size_t kLongestStatusMessage = 2000;

// Each call of a client takes a thread, and some more wait for calls.
constexpr int kMostThreads = 1024;

constexpr auto kTcpSettings = std::to_array<std::pair<const char*, int>>({
    {GRPC_ARG_MAX_RECEIVE_MESSAGE_LENGTH, kLargestMessage},
    {GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, 20'000},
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
  explicit TcpNetwork(std::optional<Credentials> credentials)
      : credentials_(std::move(credentials)) {}

  absl::StatusOr<std::unique_ptr<grpc::Server>> Serve(grpc::ServerBuilder& builder,
                                                      Address& address) override {
    for (const auto& [name, value] : kTcpSettings) builder.AddChannelArgument(name, value);
    builder.SetMaxReceiveMessageSize(kLargestMessage);
    builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(kMostThreads));
    int port = 0;
    builder.AddListeningPort(address.ToString(), ForServer(credentials_), &port);
    std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
    if (server == nullptr) {
      return absl::FailedPreconditionError(absl::StrFormat(
          "Cannot listen on %s. The port may be in use, or the host may not be this machine.",
          address.ToString()));
    }
    address.port = port;
    return server;
  }

  std::shared_ptr<grpc::Channel> Connect(const Address& address,
                                         const std::string& worker) override {
    grpc::ChannelArguments arguments;
    for (const auto& [name, value] : kTcpSettings) arguments.SetInt(name, value);
    if (credentials_) arguments.SetSslTargetNameOverride(CertifiedName(worker));
    // With the scheme spelled out, a host called "unix" stays a host.
    return grpc::CreateCustomChannel("dns:///" + address.ToString(), for_channels_, arguments);
  }

  bool IsFrom(const grpc::ServerContext& call, const std::string& worker) const override {
    if (!credentials_) return true;
    const auto peer = call.auth_context();
    const std::string wanted = CertifiedName(worker);
    return peer != nullptr &&
           std::ranges::any_of(peer->FindPropertyValues(GRPC_X509_SAN_PROPERTY_NAME),
                               [&](const grpc::string_ref& name) { return name == wanted; });
  }

  absl::StatusOr<Role> RoleOf(const grpc::ServerContext& call) const override {
    if (!credentials_) return Role::kAdmin;
    const auto found = call.client_metadata().find("authorization");
    const grpc::string_ref given = found == call.client_metadata().end() ? "" : found->second;
    return credentials_->admitted.value().Authenticate({given.data(), given.size()});
  }

 private:
  const std::optional<Credentials> credentials_;
  // Only channels with the very same object share a connection.
  const std::shared_ptr<grpc::ChannelCredentials> for_channels_ = ForChannels(credentials_);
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

  std::shared_ptr<grpc::Channel> Connect(const Address& address,
                                         const std::string& /*worker*/) override {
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

std::unique_ptr<Network> MakeTcpNetwork(std::optional<Credentials> credentials) {
  QuietenGrpc();
  return std::make_unique<TcpNetwork>(std::move(credentials));
}

std::unique_ptr<Network> MakeInProcessNetwork() {
  QuietenGrpc();
  return std::make_unique<InProcessNetwork>();
}

absl::string_view SuspectCredentials(const absl::Status& failure) {
  for (const char* sign :
       {"handshake", "Handshake", "Socket closed", "Connection reset", "Broken pipe", "certificate",
        "Failed parsing HTTP/2", "Endpoint read failed"}) {
    if (absl::StrContains(failure.message(), sign))
      return " Something answers there: check that both sides have --credentials from one "
             "authority, or neither has.";
  }
  return "";
}

absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()),
          std::string(status.message().substr(0, kLongestStatusMessage))};
}

}  // namespace nes
