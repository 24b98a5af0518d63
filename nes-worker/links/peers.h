#pragma once

#include "absl/status/statusor.h"

#include "grpc/worker_control.pb.h"
#include "nes-rpc/address.h"

namespace nes {

// Where to dial a peer that the coordinator at that address has described.
absl::StatusOr<Address> AddressOf(const proto::Peer& peer, const Address& coordinator);

}  // namespace nes
