#pragma once

#include <memory>
#include <optional>

#include "absl/time/time.h"

#include "nes-common/data/schema.h"
#include "nes-rpc/channel/channel_receiver.h"
#include "nes-runtime/dataflow/feed.h"
#include "nes-runtime/io_pool.h"

namespace nes {

// A task for each frame. Its credit goes back when it retires, so a fragment that is held back
// holds back its senders.
std::unique_ptr<Feed> MakeChannelFeed(std::shared_ptr<ChannelReceiver> receiver, Schema schema);

struct DurableChannel {
  std::optional<Progress> earlier;  // How far it had come before a restart.
  absl::Duration max_wait;
  IoPool& io;
};

// The same, through outages. A sender that is out of reach holds windows open even if it was idle,
// until it counts as cut off after `max_wait`.
std::unique_ptr<Feed> MakeChannelFeed(std::shared_ptr<ChannelReceiver> receiver, Schema schema,
                                      const DurableChannel& durable);

}  // namespace nes
