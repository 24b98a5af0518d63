#pragma once

#include <memory>

namespace grpc {
class Service;
}  // namespace grpc

namespace nes {

class Coordinator;

// Serves client.proto. `coordinator` must outlive the calls.
std::unique_ptr<grpc::Service> MakeClientService(Coordinator& coordinator);

}  // namespace nes
