#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>

#include "nes-common/data/schema.h"
#include "nes-plan/plan.h"
#include "nes-runtime/dataflow/outlet.h"
#include "nes-worker/links/frame_store.h"

namespace nes {

// What has been sent to one receiver.
struct Traffic {
  std::atomic<uint64_t> rows = 0;
  std::atomic<uint64_t> bytes = 0;  // Of the batches, without any framing.
  std::function<void(Instant arrival, uint64_t rows)> on_rows;  // May be null.
};

// Sends its `share` of the rows through `store`. `traffic` must outlive the outlet.
std::unique_ptr<Outlet> MakeChannelOutlet(std::unique_ptr<SenderLine> line, const ChannelEnd& end,
                                          std::shared_ptr<FrameStore> store, Schema schema,
                                          plan::Share share, Traffic& traffic);

}  // namespace nes
