#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

#include "nes-common/data/batch.h"
#include "nes-runtime/dataflow/feed.h"
#include "nes-runtime/task_queue.h"

namespace nes {

// A stateful operator. It is the end of some pipelines and the feed of another.
class Operator : public Feed {
 public:
  // Called from many threads at once. No row is earlier than the watermark so far.
  virtual absl::Status Consume(const Batch& batch, Thread& thread) = 0;

  // All rows before this point have been consumed. Calls do not overlap each other, but may overlap
  // those of Consume.
  virtual void Advance(Progress progress) = 0;

  // Passes out the state as batches. Consuming them restores it, under any number of threads.
  // REQUIRES: the dataflow is at a cut.
  virtual void Save(Arena& arena, absl::FunctionRef<void(const Batch&)> write) = 0;
};

}  // namespace nes
