#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "absl/status/status.h"

#include "nes-runtime/dataflow/feed.h"
#include "nes-runtime/dataflow/operator.h"
#include "nes-runtime/dataflow/outlet.h"
#include "nes-runtime/rows.h"
#include "nes-runtime/task_queue.h"

namespace nes {

struct Pipeline {
  std::unique_ptr<Feed> feed;
  std::unique_ptr<const Transform> transform;
  Operator* target = nullptr;  // The feed of another pipeline; null for the outlets.
};

// Runs one fragment's pipelines on the task queue. It decides which task is admitted next, retires
// tasks in order, and merges watermarks. Safe for concurrent use. Must be owned by a shared_ptr.
//
// Admission is bounded, and so are the rows in flight. Operators' output goes before new input, and
// among inputs the one furthest behind in event time goes first.
class Dataflow : public std::enable_shared_from_this<Dataflow> {
 public:
  // Every outlet gets every row. `queue` must outlive the dataflow's run.
  Dataflow(TaskQueue& queue, std::vector<Pipeline> pipelines,
           std::vector<std::unique_ptr<Outlet>> outlets);

  // `on_end` is called once, on a thread of the queue, after the feeds and outlets are destroyed.
  // Call this first, and once.
  void Start(std::function<void(absl::Status)> on_end);

  // Ends the sources early. What they have read still reaches the outlets.
  void Drain();

  // Ends with `reason` as soon as the running tasks have returned.
  void Abort(absl::Status reason);

  // Makes an epoch cut: admits no more input, and calls `at_cut` once all that was admitted, and
  // all that follows from it, has retired. State and output then reflect exactly a prefix of each
  // input. Input resumes when the call returns. There is no call if the dataflow fails or has
  // ended before.
  void Cut(std::function<void(Thread&)> at_cut);

 private:
  struct Admitted {
    std::unique_ptr<Task> task;
    std::vector<std::vector<Chunk>> output;  // For each outlet.
    absl::Status outcome;
    bool has_run = false;
  };

  struct Lane {
    Pipeline pipeline;
    bool is_input = true;  // Otherwise its feed is an operator.
    bool may_have_work = true;
    uint64_t last_turn = 0;
    Progress progress;
    std::deque<Admitted> admitted;  // Oldest first.
  };

  using Lock = std::unique_lock<std::mutex>;

  // These need the lock. Those that take it as an argument release it meanwhile.
  void Schedule();
  bool HasRoom();
  Lane* Admit();
  void Retire(Lock& lock);
  void ActWhileIdle(Lock& lock, Thread& thread);
  void End(Lock& lock);
  Progress ProgressInto(const Operator* target) const;
  Backlog LongestBacklog();

  Wake WakeFor(Lane* lane);
  void StartOutlets();
  void Step(Thread& thread);
  absl::Status Run(const Pipeline& pipeline, Admitted& admitted, Thread& thread) const;
  absl::Status Deliver(Lane& lane, Admitted& admitted);

  TaskQueue& queue_;
  std::deque<Lane> lanes_;
  std::vector<std::unique_ptr<Outlet>> outlets_;

  std::mutex mutex_;
  std::function<void(absl::Status)> on_end_;
  std::vector<std::function<void(Thread&)>> cuts_;
  absl::Status status_;
  size_t unretired_ = 0;
  uint64_t turn_ = 0;
  bool running_ = false;  // Between Start and End.
  bool step_is_queued_ = false;
  bool is_retiring_ = false;
  bool is_paused_ = false;  // While the outlets start, and at a cut.
};

}  // namespace nes
