#include "nes-worker/links/peers.h"

#include "nes-common/status.h"

namespace nes {

absl::StatusOr<Address> AddressOf(const proto::Peer& peer, const Address& coordinator) {
  NES_ASSIGN_OR_RETURN(Address address, Address::Parse(peer.address()));
  if (address.IsWildcard()) address.host = coordinator.host;
  return address;
}

}  // namespace nes
