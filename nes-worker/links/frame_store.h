#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "nes-rpc/channel/channel_sender.h"
#include "nes-runtime/journal/outbox.h"

namespace nes {

// Where a channel's frames wait for the receiver.
class FrameStore : public FrameSupply {
 public:
  // From now on `wake` is called when it has more to send.
  virtual void SetReader(Wake wake) = 0;

  // These follow the rules of Outlet's Write, backlog and MeasureQueueing.
  // REQUIRES: there is a chunk if the progress is new.
  virtual void Add(std::vector<Chunk> chunks, const Progress& progress) = 0;
  virtual Backlog backlog() const = 0;
  virtual double MeasureQueueing(Instant /*now*/) const { return 0; }
};

// Frames leave at once, and are kept only until then.
std::shared_ptr<FrameStore> StoreFramesInMemory();

// Frames leave once they are committed. `journal` is that of the outbox.
std::shared_ptr<FrameStore> StoreFramesIn(std::shared_ptr<Outbox> outbox, Journal& journal);

// Nothing if the frame has only rows.
std::optional<Progress> ProgressOf(const proto::Frame& frame);

// As if it had spent no time on the link, since the clocks of two workers cannot be compared.
Instant ArrivalOf(const proto::Frame& frame);

}  // namespace nes
