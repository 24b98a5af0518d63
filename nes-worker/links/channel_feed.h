#pragma once

#include <memory>

#include "nes-common/data/schema.h"
#include "nes-rpc/channel/channel_receiver.h"
#include "nes-runtime/dataflow/feed.h"

namespace nes {

// A task for each frame. Its credit goes back when it retires, so a fragment that is held back
// holds back its senders.
std::unique_ptr<Feed> MakeChannelFeed(std::shared_ptr<ChannelReceiver> receiver, Schema schema);

}  // namespace nes
