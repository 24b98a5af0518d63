// Live input that is there all along, and is let out by the clock.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "nes-connectors/live/live_source.h"

namespace nes {

class RowSupply {
 public:
  virtual ~RowSupply() = default;

  // Appends the next row, or the next piece of a long one. Returns kEnd with the last row, if it
  // can tell, or else after it.
  virtual absl::StatusOr<Ending> AppendRow(std::string& bytes) = 0;
};

struct Pace {
  // How many rows are due in all, so many seconds after the start. Never falls.
  std::function<double(double seconds)> rows_by;
  absl::Duration tick = absl::Milliseconds(10);  // How often to look at the clock.
  absl::Duration runtime = absl::InfiniteDuration();
};

// After being held back, it catches up as fast as it can.
std::unique_ptr<LiveInput> PaceRows(std::unique_ptr<RowSupply> rows, Pace pace, IoPool& io);

}  // namespace nes
