#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "grpc/channel.pb.h"
#include "nes-rpc/channel/channel_service.h"

namespace nes {

// The receiving end of a channel. It gives each frame once and in order, over however many
// connections. Destroying it ends the channel. Safe for concurrent use.
class ChannelReceiver {
 public:
  virtual ~ChannelReceiver() = default;

  // Call before the sender dials. It goes on after the frame `committed`.
  static std::shared_ptr<ChannelReceiver> Open(std::unique_ptr<ReceiverLine> line, ChannelEnd end,
                                               uint64_t committed = 0);

  // Dials, if that is for this end to do. `on_change` is called when a frame arrives or the
  // connection breaks, without a lock.
  virtual void Start(std::function<void()> on_change) = 0;

  // The next frame, if one has arrived. Fails if none ever will, though the last is still missing.
  // Its age includes the wait here.
  virtual absl::StatusOr<std::optional<proto::Frame>> Take() = 0;

  // Returns the credit for all frames up to `sequence`. Unless the channel is durable, that commits
  // them too.
  virtual void Consume(uint64_t sequence) = 0;
  virtual uint64_t consumed() const = 0;

  // Lets the sender forget these frames. REQUIRES: their effects are on disk.
  virtual void Commit(uint64_t sequence) = 0;

  // Tells the sender that no further row is wanted. It still ends with a last frame.
  virtual void Dismiss() = 0;

  // For how long it has been without a connection.
  virtual absl::Duration outage() const = 0;
};

}  // namespace nes
