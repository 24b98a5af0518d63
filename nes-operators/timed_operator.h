#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "absl/functional/any_invocable.h"

#include "nes-operators/saved_state.h"
#include "nes-runtime/dataflow/operator.h"
#include "nes-runtime/input/faults/straggler_log.h"
#include "nes-runtime/statistics.h"

namespace nes {

class IoPool;

// What a worker lends to an operator. It outlives the operator.
struct OperatorContext {
  size_t thread_count = 1;
  Statistics& statistics;
  StragglerLog* stragglers = nullptr;
  IoPool* io = nullptr;  // Needed by those that go by the clock.
};

// An operator whose rows wait until their time has passed. This part turns the input's progress
// into a time that never goes back, and the operator's work into tasks that carry its own progress.
class TimedOperator : public Operator {
 public:
  void Start(Wake wake) final;
  void Advance(const Progress& progress, uint64_t task) final;
  std::unique_ptr<Task> Take() final;
  void Dismiss() final;
  FeedState Survey() const final;
  bool is_backlogged() const final;
  bool is_satisfied() const final { return has_ended_before_; }
  std::string Save(Arena& arena) const final;
  absl::Status Restore(absl::string_view state, Thread& thread) final;
  void RestoreEnded() final;

 protected:
  struct Input {
    Progress progress;
    Ticks time = kStartOfTime;  // The furthest that it has ever been.
  };

  // How things stand once all work so far is done.
  struct Outlook {
    Ticks watermark = kStartOfTime;
    bool owes_rows = false;           // Whose time has passed.
    bool holds_rows = false;          // That more time would bring out. It cannot be idle then.
    bool runs_on = true;              // Its watermark follows the clock while the input is idle.
    Ticks due = kStartOfTime;         // See FeedState.
    Ticks whole_from = kStartOfTime;  // See Progress.
  };

  struct Work {
    absl::AnyInvocable<absl::Status(Thread&, Task::Pipeline)> run;
    bool is_exclusive = false;  // Neither Look nor NextWork is called until it is done.
    // If there is one, it follows `run` in the same task, and is not exclusive.
    absl::AnyInvocable<absl::Status(Thread&, Task::Pipeline)> sequel = nullptr;
  };

  // The rows [begin, end) of a batch.
  struct Late {
    const Schema& schema;
    const Batch& batch;
    size_t begin = 0;
    size_t end = 0;
    uint64_t weight = end - begin;  // A partial state stands for many.
  };

  TimedOperator(const Window& window, const OperatorContext& context)
      : window_(window), statistics_(context.statistics), stragglers_(context.stragglers) {}

  const Window& window() const { return window_; }

  // Of its input. See Progress.
  Ticks whole_from() const { return whole_from_; }

  // For an operator that has news without input: `wake` has it looked at again.
  virtual void OnStart(const Wake& /*wake*/) {}
  virtual Connection connection() const { return {}; }

  // From now on, rows before the input's time are late. May overlap any method but itself.
  virtual void Seal(const Input& input) = 0;

  // Calls of these do not overlap, and follow the Seal for that input. They must be quick.
  virtual Outlook Look(const Input& input) = 0;
  virtual std::optional<Work> NextWork(const Input& input) = 0;

  // It owes no rows when it is saved, and is sealed only after it has been restored.
  virtual void SaveContent(StateWriter& writer) const = 0;
  virtual void RestoreContent(StateReader& reader, Thread& thread) = 0;

  // Sources sort out most rows that no window can take. These count the rest, from any thread.
  void NoteLate(const Late& late);
  void CountTimeless(uint64_t rows);

 private:
  class WorkTask;

  Progress ProgressFor(const Outlook& outlook) const;
  void OnWorkDone(bool was_exclusive);

  const Window window_;
  Statistics& statistics_;
  StragglerLog* const stragglers_;
  Wake wake_;
  std::atomic<uint64_t> late_rows_ = 0;
  std::atomic<uint64_t> timeless_rows_ = 0;
  std::atomic<Ticks> whole_from_ = kStartOfTime;
  std::atomic<bool> has_ended_before_ = false;

  mutable std::mutex mutex_;
  Input input_;
  Progress reported_;
  Ticks due_ = kStartOfTime;
  size_t steps_owed_ = 0;  // How often time has risen since it last owed no rows.
  bool is_dismissed_ = false;
  bool is_busy_ = false;  // With exclusive work.
};

}  // namespace nes
