// Credentials as gRPC takes them. Only for the network.
#pragma once

#include <memory>
#include <optional>

#include "nes-rpc/security/credentials.h"

namespace grpc {
class ChannelCredentials;
class ServerCredentials;
}  // namespace grpc

namespace nes {

// A worker takes only peers with a certificate. The coordinator also takes calls with a token, and
// refuses all others but health checks before it reads their messages.
std::shared_ptr<grpc::ServerCredentials> ForServer(const std::optional<Credentials>& credentials);

std::shared_ptr<grpc::ChannelCredentials> ForChannels(
    const std::optional<Credentials>& credentials);

}  // namespace nes
