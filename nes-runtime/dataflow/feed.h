// Where pipelines get their work: a source, a channel, or the output of a stateful operator.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

#include "nes-common/time/instant.h"
#include "nes-runtime/connection.h"
#include "nes-runtime/dataflow/progress.h"
#include "nes-runtime/rows.h"
#include "nes-runtime/task_queue.h"

namespace nes {

// What a feed tells `status` of itself.
struct FeedState {
  // A source's greatest time so far, or the time that an operator's input has reached.
  Ticks time = kStartOfTime;
  // The watermark that closes an operator's next window, where that depends on its rows.
  Ticks due = kStartOfTime;
  absl::Duration outage;  // For how long a channel has been without a connection.
  Connection connection;

  // Only for sources.
  std::string name;
  bool is_live = false;
  bool is_resumed = false;  // Its rows under earlier placements are not counted here.
  absl::Duration silence;
  uint64_t rows_read = 0;
  uint64_t bytes_read = 0;
  uint64_t bytes_total = 0;  // 0 if it is not known.
};

// Tells the dataflow to look again. Callable from any thread at any time, but not from within a
// method that is called under the dataflow's lock, and not with a lock held that those take.
using Wake = std::function<void()>;

// One block or batch on its way through one pipeline. A feed's tasks run in parallel, and retire
// one at a time in the order in which they were taken. That order is what keeps rows, watermarks
// and errors independent of the number of threads.
class Task {
 public:
  using Pipeline = absl::FunctionRef<absl::Status(Rows& rows)>;

  virtual ~Task() = default;

  // Passes the task's rows to `pipeline`, in any number of calls. It starts right after it is
  // taken, so it may wait for a step of an earlier task of its feed.
  virtual absl::Status Run(Thread& thread, Pipeline pipeline) = 0;

  // Gets what Run returned, or OK if its rows are no longer wanted. Returns the feed's progress
  // after this task, or the query's error.
  virtual absl::StatusOr<Progress> Retire(absl::Status outcome) = 0;

  // When the live input that it stems from reached its source's worker. The dataflow knows that of
  // an operator's tasks itself.
  virtual Instant arrival() const { return kUnknownInstant; }
};

// Outlives its tasks.
class Feed {
 public:
  virtual ~Feed() = default;

  // From now on the feed calls `wake` when it has work again after Take found none.
  virtual void Start(Wake wake) = 0;

  // The next task, or null if there is none now. Quick; called under the dataflow's lock. The last
  // task reports that the feed has ended.
  virtual std::unique_ptr<Task> Take() = 0;

  // Asks a source to end after what it has read. Other feeds end when their inputs do. Called under
  // the dataflow's lock.
  virtual void Drain() {}

  // Asks a source to end for now, and to keep its place. Called under that lock too.
  virtual void Suspend() {}

  // Like Drain, but as if the source had run out, so that it holds no window open. A channel then
  // gives up on its sender.
  virtual void RunOut() {}

  // No further row is wanted, so a source may end, and a channel tell its sender to. Called under
  // that lock too, like Survey.
  virtual void Dismiss() { Drain(); }

  virtual FeedState Survey() const { return {}; }
};

}  // namespace nes
