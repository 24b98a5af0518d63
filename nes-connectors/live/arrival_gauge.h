#pragma once

#include <optional>

#include "nes-common/time/instant.h"

namespace nes {

// Tells when a live source's bytes have come. While the source is held back they wait where nobody
// can see them, so it assumes the worst: that they have been there since the holding began. Not
// safe for concurrent use.
class ArrivalGauge {
 public:
  // A whole block has gathered, so reading pauses until that is claimed.
  void NotePause(Instant now);

  // Returns the arrival of a block whose first bytes were read at `first_read`.
  Instant NoteClaim(Instant first_read, Instant now);

 private:
  std::optional<Instant> paused_;
  Instant claimed_;
  double backlog_seconds_ = 0;
};

}  // namespace nes
