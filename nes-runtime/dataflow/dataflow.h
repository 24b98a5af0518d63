#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "absl/status/status.h"

#include "nes-runtime/dataflow/confluence.h"
#include "nes-runtime/dataflow/expander.h"
#include "nes-runtime/dataflow/feed.h"
#include "nes-runtime/dataflow/operator.h"
#include "nes-runtime/dataflow/outlet.h"
#include "nes-runtime/rows.h"
#include "nes-runtime/task_queue.h"

namespace nes {

// An expander, and the transform of the rows that it makes.
struct Expansion {
  std::unique_ptr<const Expander> expander;
  std::unique_ptr<const Transform> transform;
};

struct Pipeline {
  std::unique_ptr<Feed> feed;
  std::unique_ptr<const Transform> transform;
  Operator* target = nullptr;         // The feed of an earlier pipeline; null for the outlets.
  size_t side = 0;                    // Of the target.
  bool is_paced = false;              // Its rows go on to wait for the watermark.
  std::vector<Expansion> expansions;  // They follow `transform`, in this order.
};

// For `status`.
struct PipelineState {
  FeedState feed;
  uint64_t rows_fed = 0;
  std::vector<uint64_t> rows_passed;  // By filter and expander, in their order.
  Progress progress;
  bool is_paused = false;
  absl::Duration holding_for;
};

// Runs one fragment's pipelines on the task queue. It decides which task is admitted next, retires
// tasks in order, and merges watermarks. Safe for concurrent use. Must be owned by a shared_ptr.
//
// Admission is bounded, and so are the rows in flight. Operators' output goes before new input, and
// among inputs the one furthest behind in event time goes first. One that is far ahead of another
// is paused until that catches up, and so is the input of an operator that cannot keep up.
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

  // The state of each pipeline, now or at the end.
  std::vector<PipelineState> Survey();

 private:
  struct Admitted {
    std::unique_ptr<Task> task;
    uint64_t number = 0;
    bool is_wanted = true;
    std::vector<std::vector<Chunk>> output;  // For each outlet.
    uint64_t rows_fed = 0;
    uint64_t rows_delivered = 0;
    absl::Status outcome;
    bool has_run = false;
  };

  struct Lane {
    Pipeline pipeline;
    Lane* next = nullptr;  // The lane that its target feeds.
    Confluence inputs;     // If its feed is an operator.
    Confluence* into = nullptr;
    size_t input_number = 0;  // Within `into`.
    bool is_input = true;     // Otherwise its feed is an operator.
    bool may_have_work = true;
    bool is_ahead = false;      // It, or a lane that it leads to.
    bool is_held = false;       // An operator that it leads to is backlogged.
    bool is_dismissed = false;  // Nobody wants its rows any more, nor its errors.
    uint64_t last_turn = 0;
    uint64_t rows_fed = 0;
    std::deque<Admitted> admitted;  // Oldest first.

    const Progress& progress() const { return into->progress(input_number); }
  };

  using Lock = std::unique_lock<std::mutex>;

  // These need the lock. Those that take it as an argument release it meanwhile.
  void Schedule();
  bool HasRoom();
  Lane* Admit();
  void Retire(Lock& lock);
  void ActWhileIdle(Lock& lock, Thread& thread);
  void End(Lock& lock);
  void ReassessLanes();
  void SurveyLanes();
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
  Confluence into_outlets_;
  std::vector<PipelineState> survey_;
  std::vector<std::function<void(Thread&)>> cuts_;
  absl::Status status_;
  size_t unretired_ = 0;
  uint64_t turn_ = 0;
  bool running_ = false;  // Between Start and End.
  bool is_draining_ = false;
  bool step_is_queued_ = false;
  bool is_retiring_ = false;
  bool is_paused_ = false;  // While the outlets start, and at a cut.
};

}  // namespace nes
