#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-common/data/batch.h"
#include "nes-runtime/dataflow/feed.h"

namespace nes {

// Some rows, encoded for one outlet.
struct Chunk {
  std::string bytes;
  uint64_t rows = 0;
  Instant arrival = kUnknownInstant;  // See Task.
};

// How much an outlet has been given that it has yet to deliver.
enum class Backlog : uint8_t { kNone, kSome, kFull };

// Where a fragment's rows leave it: a sink or a channel. Rows are encoded in parallel, within their
// tasks, and written in order as the tasks retire.
class Outlet {
 public:
  virtual ~Outlet() = default;

  // From now on the outlet calls `wake` when its backlog shrinks or it fails.
  virtual absl::Status Start(Wake wake) = 0;

  // The rows of `batch` that are for this outlet. Safe for concurrent use.
  virtual Batch Select(const Batch& batch, Arena& /*arena*/) const { return batch; }

  // Appends `batch` to `bytes`, or nothing if it is not wanted. Safe for concurrent use.
  virtual void Encode(const Batch& batch, Arena& arena, std::string& bytes) const = 0;

  // One task's output, and the fragment's progress after it. Calls do not overlap.
  virtual absl::Status Write(std::vector<Chunk> chunks, Progress progress) = 0;

  // Whether it passes progress on. It then gets a chunk with each, empty if need be.
  virtual bool relays_progress() const { return false; }

  // While it is kFull no task is admitted, which is how back-pressure reaches the sources. Quick;
  // called under the dataflow's lock.
  virtual absl::StatusOr<Backlog> backlog() const { return Backlog::kNone; }

  // For how many seconds the oldest output has waited for a receiver that is too slow. Called under
  // that lock too.
  virtual double MeasureQueueing(Instant /*now*/) const { return 0; }

  // Whether the receiver wants no further row. Called under that lock too.
  virtual bool is_satisfied() const { return false; }

  // The fragment has failed: a Start or Write that waits should give up. Called under that lock
  // too.
  virtual void Interrupt() {}
};

}  // namespace nes
