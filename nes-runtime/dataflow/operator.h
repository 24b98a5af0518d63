#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

#include "nes-common/data/batch.h"
#include "nes-runtime/dataflow/feed.h"
#include "nes-runtime/task_queue.h"

namespace nes {

// Where a batch comes from.
struct Origin {
  size_t side = 0;    // Which of the operator's inputs it belongs to.
  uint64_t task = 0;  // Unique within the dataflow.
};

// A stateful operator. It is the end of some pipelines and the feed of another.
class Operator : public Feed {
 public:
  // Called from many threads at once. A row is earlier than the watermark so far only if its source
  // has been idle.
  virtual absl::Status Consume(const Batch& batch, Origin origin, Thread& thread) = 0;

  // `task` has retired, and all rows before `progress` have been consumed. Calls do not overlap
  // each other, but may overlap those of Consume.
  virtual void Advance(const Progress& progress, uint64_t task) = 0;

  // Whether further input would change nothing. Called under the dataflow's lock.
  virtual bool is_satisfied() const { return false; }

  // Whether its work has fallen so far behind its input that the input should wait. It must be able
  // to catch up with no further input. Called under that lock too.
  virtual bool is_backlogged() const { return false; }

  // These REQUIRE that the dataflow is at rest: at a cut, or suspended.

  // Its state, from which another such operator can go on under any number of threads.
  virtual std::string Save(Arena& arena) const = 0;

  // Before any input: goes on from a saved state, or from an operator whose input had run out.
  virtual absl::Status Restore(absl::string_view state, Thread& thread) = 0;
  virtual void RestoreEnded() = 0;
};

}  // namespace nes
