#pragma once

#include <memory>
#include <optional>

#include "nes-common/data/schema.h"
#include "nes-rpc/channel/channel_receiver.h"
#include "nes-runtime/dataflow/feed.h"

namespace nes {

// A task for each frame. Its credit goes back when it retires, so a fragment that is held back
// holds back its senders. `earlier` is how far it had come before a restart.
std::unique_ptr<Feed> MakeChannelFeed(std::shared_ptr<ChannelReceiver> receiver, Schema schema,
                                      std::optional<Progress> earlier);

}  // namespace nes
