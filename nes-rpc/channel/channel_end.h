#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/status.h"

#include "nes-common/ids.h"
#include "nes-rpc/address.h"

namespace nes {

// How many frames may be on their way or waiting at the receiver. It bounds the receiver's memory.
inline constexpr uint64_t kChannelCredit = 16;

// A channel as one of its ends sees it.
struct ChannelEnd {
  QueryId query{};
  ChannelId channel{};
  std::string peer;                // For messages.
  std::optional<Address> address;  // Of the peer, if it is this end that dials.

  // `direction` is "to" or "from".
  absl::Status LinkIsDown(absl::string_view direction, const absl::Status& reason) const;
};

}  // namespace nes
