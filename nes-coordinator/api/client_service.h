#pragma once

#include <memory>

namespace grpc {
class Service;
}  // namespace grpc

namespace nes {

class Coordinator;
class Network;

// Serves client.proto. Both must outlive the calls.
std::unique_ptr<grpc::Service> MakeClientService(Coordinator& coordinator, const Network& network);

}  // namespace nes
