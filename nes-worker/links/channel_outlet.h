#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "nes-common/data/schema.h"
#include "nes-plan/plan.h"
#include "nes-rpc/channel/channel_sender.h"
#include "nes-runtime/dataflow/outlet.h"

namespace nes {

// What has been sent to one receiver.
struct Traffic {
  std::atomic<uint64_t> rows = 0;
  std::atomic<uint64_t> bytes = 0;  // Of whole frames, without HTTP/2's framing.
};

// Sends a frame for each chunk of its `share` of the rows, and one for progress that comes without
// rows. `traffic` must outlive the outlet.
std::unique_ptr<Outlet> MakeChannelOutlet(std::unique_ptr<ChannelSender> sender, Schema schema,
                                          plan::Share share, Traffic& traffic);

}  // namespace nes
