#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "absl/status/statusor.h"

#include "grpc/channel.pb.h"
#include "nes-rpc/channel/channel_service.h"

namespace nes {

// The sending end of a channel. Frames beyond the credit wait here. Safe for concurrent use.
class ChannelSender {
 public:
  // Make it before the receiver dials.
  ChannelSender(ChannelService& service, const ChannelEnd& end);

  // Breaks the channel, unless the last frame has been consumed.
  ~ChannelSender();

  // Dials, if that is for this end to do. `on_change` is called when credit arrives or the channel
  // breaks, without a lock. Call this before Send.
  void Start(std::function<void()> on_change);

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
