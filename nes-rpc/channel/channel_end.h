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
  uint32_t generation = 0;
  ChannelId channel{};
  std::string peer;                // For messages.
  std::optional<Address> address;  // Of the peer, if it is this end that dials.
  std::string worker;       // The peer's name, which it must prove. The coordinator has none.
  bool is_durable = false;  // It outlasts its connections.

  // For the first Frame or Credit.
  template <typename Message>
  void WriteName(Message& message) const {
    message.set_query(static_cast<uint64_t>(query));
    message.set_generation(generation);
    message.set_channel(static_cast<uint32_t>(channel));
  }

  // `direction` is "to" or "from".
  absl::Status LinkIsDown(absl::string_view direction, const absl::Status& reason) const;
};

}  // namespace nes
