#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "absl/status/statusor.h"

#include "grpc/channel.pb.h"
#include "nes-rpc/channel/channel_service.h"

namespace nes {

// The frames of one channel that the receiver has yet to commit. They count from 1. Safe for
// concurrent use.
class FrameSupply {
 public:
  virtual ~FrameSupply() = default;

  // It has those after the first number, up to the second.
  virtual uint64_t released() const = 0;
  virtual uint64_t available() const = 0;

  // Whether the frame can be read now.
  virtual bool Claim(uint64_t sequence) { return sequence <= available(); }

  // On a durable channel a frame may be asked for again, and must then be the same.
  virtual absl::StatusOr<proto::Frame> Read(uint64_t sequence) = 0;
  virtual void Release(uint64_t last) = 0;

  virtual void SetReachable(bool /*is_reachable*/) {}
};

// The sending end of a channel. It sends what the supply has, within the receiver's credit, and on
// a new connection goes on where the receiver says. Destroying it breaks the channel. Safe for
// concurrent use.
class ChannelSender {
 public:
  virtual ~ChannelSender() = default;

  // Call before the receiver dials.
  static std::shared_ptr<ChannelSender> Open(std::unique_ptr<SenderLine> line, ChannelEnd end,
                                             std::shared_ptr<FrameSupply> supply);

  // Dials, if that is for this end to do. `on_change` is called when credit arrives or the channel
  // breaks, without a lock.
  virtual void Start(std::function<void()> on_change) = 0;

  // The supply has more.
  virtual void Pump() = 0;

  // An error once the receiver will never have all frames.
  virtual absl::Status status() const = 0;

  // Whether the receiver wants no further row.
  virtual bool is_satisfied() const = 0;
};

}  // namespace nes
