#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"

#include "grpc/channel.pb.h"
#include "nes-common/ids.h"
#include "nes-rpc/endpoint.h"

namespace nes {

// How many frames may be on their way or waiting at the receiver. It bounds the receiver's memory.
inline constexpr uint64_t kChannelCredit = 16;

// The sending end of a channel. Frames beyond the credit wait here. Safe for concurrent use.
class ChannelSender {
 public:
  struct Destination {
    std::string name;  // For messages.
    Address address;
    QueryId query;
    ChannelId channel;
  };

  // Dials at once. `on_change` is called when credit arrives or the channel breaks, without a lock.
  ChannelSender(Endpoint& endpoint, Destination destination, std::function<void()> on_change);

  // Breaks the channel, unless the last frame has been consumed.
  ~ChannelSender();

  // Names and numbers the frame. Returns its size on the wire.
  size_t Send(proto::Frame frame);

  // How many frames the receiver has yet to consume. Unavailable if it never will.
  absl::StatusOr<uint64_t> unconsumed() const;

  // Whether the receiver wants no further row.
  bool is_satisfied() const;

 private:
  struct State;

  std::shared_ptr<State> state_;
};

}  // namespace nes
