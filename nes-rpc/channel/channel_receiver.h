#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"

#include "grpc/channel.pb.h"
#include "nes-common/ids.h"
#include "nes-rpc/endpoint.h"

namespace nes {

// The receiving end of a channel. Destroying it ends the channel. Safe for concurrent use.
class ChannelReceiver {
 public:
  virtual ~ChannelReceiver() = default;

  // `on_change` is called when a frame arrives or the channel breaks, without a lock.
  virtual void Watch(std::function<void()> on_change) = 0;

  // The next frame, if one has arrived. Fails if none ever will, though the last is still missing.
  virtual absl::StatusOr<std::optional<proto::Frame>> Take() = 0;

  // Returns the credit for all frames up to `sequence`.
  virtual void Consume(uint64_t sequence) = 0;

  // Tells the sender that no further row is wanted. It still ends with a last frame.
  virtual void Dismiss() = 0;
};

// Takes the channels that senders dial to one endpoint, and passes each to its receiver. Safe for
// concurrent use.
class ChannelService {
 public:
  ChannelService();
  ~ChannelService();

  // Open the endpoint with this service, then call Serve. Close the endpoint before this goes.
  grpc::Service* service();
  void Serve(Endpoint& endpoint);

  // Call before the sender dials. `sender` names it in messages.
  std::shared_ptr<ChannelReceiver> Expect(QueryId query, ChannelId channel, std::string sender);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace nes
