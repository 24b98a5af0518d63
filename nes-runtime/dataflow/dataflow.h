#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "absl/status/status.h"

#include "nes-common/data/memory_account.h"
#include "nes-runtime/dataflow/committer.h"
#include "nes-runtime/dataflow/outlet.h"
#include "nes-runtime/dataflow/pipeline.h"
#include "nes-runtime/dataflow/scheduler.h"
#include "nes-runtime/task_queue.h"

namespace nes {

class Pacer;

// Where a pipeline's tasks have spent their time.
struct Effort {
  std::chrono::nanoseconds in_feed{};
  std::chrono::nanoseconds in_transforms{};  // With the conversion of the columns that they read.
  std::chrono::nanoseconds in_target{};      // Or in encoding for the outlets.
};

// For `status`.
struct PipelineState {
  FeedState feed;
  uint64_t rows_fed = 0;
  std::vector<uint64_t> rows_passed;    // By filter and expander, in their order.
  std::vector<Connection> connections;  // Likewise.
  Effort effort;
  Progress progress;
  bool is_paused = false;
  absl::Duration holding_for;
};

// Runs one fragment's pipelines on the task queue. It admits tasks as its Scheduler picks them, and
// retires them in order. Admission is bounded, and so are the rows in flight. Safe for concurrent
// use. Must be owned by a shared_ptr.
class Dataflow : public std::enable_shared_from_this<Dataflow> {
 public:
  // Every outlet is offered every row. `queue` must outlive the dataflow's run. With a `committer`,
  // it ends only once its last cut is on disk. It fails if it is evicted from `budget`. With a
  // `pacer` its tasks have an Urgency, which its operators must allow for: see Thread.
  Dataflow(TaskQueue& queue, std::vector<Pipeline> pipelines,
           std::vector<std::unique_ptr<Outlet>> outlets,
           std::unique_ptr<Committer> committer = nullptr,
           std::shared_ptr<MemoryBudget> budget = std::make_shared<MemoryBudget>(),
           std::shared_ptr<Pacer> pacer = nullptr);

  // Gets the progress of each pipeline, and may use their feeds.
  using AtRest = std::function<void(Thread& thread, const std::vector<PipelineState>& states)>;

  // `on_end` is called once, on a thread of the queue, after the feeds and outlets are destroyed.
  // If all went well and some feed has ended only for now, `on_suspended` is called before that.
  // Call this once, and before any other method but Cut.
  void Start(std::function<void(absl::Status)> on_end, AtRest on_suspended = nullptr);

  // Ends the sources early. What they have read still reaches the outlets.
  void Drain();

  // The same, but the sources keep their places.
  void Suspend();

  // See Feed::RunOut.
  void RunOut(size_t pipeline);

  // Ends with `reason` as soon as the running tasks have returned.
  void Abort(absl::Status reason);

  // Makes an epoch cut: admits no more input, and calls `at_cut` once all that was admitted, and
  // all that follows from it, has retired. State and output then reflect exactly a prefix of each
  // input. Input resumes when the call returns. There is no call if the dataflow fails or has
  // ended before.
  void Cut(AtRest at_cut);

  // The state of each pipeline, now or at the end.
  std::vector<PipelineState> Survey();

  // What its operators hold.
  uint64_t MeasureMemory();

 private:
  struct Admitted {
    Scheduler::Turn turn;
    Instant arrival = kUnknownInstant;
    bool is_wanted = true;
    std::vector<std::vector<Chunk>> output;  // For each outlet.
    uint64_t rows_fed = 0;
    uint64_t rows_delivered = 0;
    Effort effort;
    absl::Status outcome;
    bool has_run = false;
  };

  struct Lane {
    uint64_t rows_fed = 0;
    Effort effort;
    std::list<Admitted> admitted;   // Oldest first.
    Lane* target_output = nullptr;  // Which its target feeds.
    // If an operator feeds it, the arrival of that one's last input.
    std::optional<Instant> trigger;
  };

  using Lock = std::unique_lock<std::mutex>;

  // These need the lock. Those that take it as an argument release it meanwhile.
  void Schedule();
  void CutIfDue();
  bool HasRoom();
  bool AreExpandersReady();
  Admitted* Admit();
  void NoteAge(Instant arrival);
  void Retire(Lock& lock);
  void RetireOldest(Lock& lock, Lane& lane);
  void ActWhileIdle(Lock& lock, Thread& thread);
  void End(Lock& lock, Thread& thread);
  void DismissUnwanted();
  void SurveyLanes();
  Backlog LongestBacklog();

  Wake WakeFor(std::optional<size_t> pipeline);
  MemoryAccount::Evict MakeEvict();

  // These must be called without the lock.
  void StartOutlets();
  void EndSources(void (Feed::*end)());
  void Step(Thread& thread);
  absl::Status Run(Admitted& admitted, Thread& thread) const;
  absl::Status Deliver(Admitted& admitted);
  absl::Status WriteOut(Admitted& admitted, const Progress& progress);
  void NoteExpense(const Admitted& admitted, bool is_input) const;

  TaskQueue& queue_;
  std::vector<Pipeline> pipelines_;
  std::vector<std::unique_ptr<Outlet>> outlets_;
  Progress written_;  // To them.
  std::unique_ptr<Committer> committer_;
  const std::shared_ptr<MemoryBudget> budget_;
  const std::shared_ptr<Pacer> pacer_;

  std::mutex mutex_;
  std::shared_ptr<MemoryAccount> memory_;  // From the start on.
  std::function<void(absl::Status)> on_end_;
  AtRest on_suspended_;
  Scheduler scheduler_;
  std::vector<Lane> lanes_;     // For each pipeline.
  std::deque<Lane*> finished_;  // Once for each task that has run, until it is looked at.
  std::vector<PipelineState> survey_;
  std::vector<AtRest> cuts_;
  std::optional<uint64_t> uncommitted_rows_;  // Nothing unless a task has retired since.
  absl::Status status_;
  // In seconds, of the work that is waiting, to judge by the last task. Nothing unless it is live.
  std::optional<double> backlog_age_ = 0;
  size_t unretired_ = 0;
  bool running_ = false;  // Between Start and End.
  bool step_is_queued_ = false;
  bool is_retiring_ = false;
  bool are_expanders_ready_ = false;
  bool is_paused_ = false;  // While the outlets start, and at a cut.
};

}  // namespace nes
