#include "nes-operators/timed_operator.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

#include "nes-common/status.h"
#include "nes-common/suggestion.h"

namespace nes {
namespace {

// A source's time rises at most once for each block, so this bounds the rows that pile up before an
// operator that is slower than its input.
constexpr size_t kMostStepsOwed = 8;

}  // namespace

class TimedOperator::WorkTask final : public Task {
 public:
  WorkTask(TimedOperator& owner, std::optional<Work> work, Progress progress)
      : owner_(owner), work_(std::move(work)), progress_(progress) {}

  absl::Status Run(Thread& thread, Pipeline pipeline) override {
    if (!work_) return absl::OkStatus();
    // What the work holds is freed here, in parallel, rather than as the task retires.
    NES_RETURN_IF_ERROR(std::exchange(work_->run, nullptr)(thread, pipeline));
    if (work_->sequel == nullptr) return absl::OkStatus();
    owner_.OnWorkDone(std::exchange(work_->is_exclusive, false));
    return std::exchange(work_->sequel, nullptr)(thread, pipeline);
  }

  absl::StatusOr<Progress> Retire(absl::Status outcome) override {
    NES_RETURN_IF_ERROR(outcome);
    if (work_) owner_.OnWorkDone(work_->is_exclusive);
    return progress_;
  }

 private:
  TimedOperator& owner_;
  std::optional<Work> work_;
  Progress progress_;
};

void TimedOperator::Start(Wake wake) {
  wake_ = std::move(wake);
  OnStart(wake_);
}

void TimedOperator::Advance(const Progress& progress, uint64_t /*task*/) {
  // Only this method changes the input, so it can read it without the lock.
  Input input{.progress = progress};
  input.progress.last_watermark = std::max(progress.last_watermark, input_.progress.last_watermark);
  input.time = std::max(input_.time, input.progress.Time(window_.tick()));
  whole_from_ = std::max<Ticks>(whole_from_, progress.whole_from);
  Seal(input);
  {
    const std::scoped_lock lock(mutex_);
    if (input.time > input_.time) ++steps_owed_;
    input_ = input;
  }
  wake_();
}

// A task carries the progress of the work before it, which is known. An empty one follows the last.
std::unique_ptr<Task> TimedOperator::Take() {
  const std::scoped_lock lock(mutex_);
  if (reported_.ended) return nullptr;
  if (is_dismissed_ || has_ended_before_) {
    if (has_ended_before_) reported_ = Progress::OfNothing();
    reported_.ended = true;
    reported_.is_suspended = false;
    return std::make_unique<WorkTask>(*this, std::nullopt, reported_);
  }
  if (is_busy_) return nullptr;
  const Outlook outlook = Look(input_);
  due_ = outlook.due;
  if (!outlook.owes_rows) steps_owed_ = 0;
  const Progress progress = ProgressFor(outlook);
  std::optional<Work> work = outlook.owes_rows ? NextWork(input_) : std::nullopt;
  if (std::exchange(reported_, progress) == progress && !work) return nullptr;
  is_busy_ = work && work->is_exclusive;
  return std::make_unique<WorkTask>(*this, std::move(work), progress);
}

void TimedOperator::Dismiss() {
  const std::scoped_lock lock(mutex_);
  is_dismissed_ = true;
}

Progress TimedOperator::ProgressFor(const Outlook& outlook) const {
  Progress progress = input_.progress;
  progress.watermark = outlook.watermark;
  progress.whole_from = outlook.whole_from;
  progress.ended = progress.ended && !outlook.owes_rows;
  if (outlook.runs_on)
    progress.last_watermark = std::min(progress.last_watermark, progress.watermark);
  if (outlook.owes_rows || outlook.holds_rows) {
    progress.EndSilence();
  } else if (progress.silence && !progress.is_cut_off && outlook.runs_on &&
             outlook.watermark != kStartOfTime) {
    progress.silence = absl::ZeroDuration();  // Or it would be added twice.
  }
  return progress;
}

void TimedOperator::OnWorkDone(bool was_exclusive) {
  if (was_exclusive) {
    const std::scoped_lock lock(mutex_);
    is_busy_ = false;
  }
  wake_();
}

FeedState TimedOperator::Survey() const {
  const std::scoped_lock lock(mutex_);
  return {.time = input_.time, .due = due_, .connection = connection()};
}

bool TimedOperator::is_backlogged() const {
  const std::scoped_lock lock(mutex_);
  return steps_owed_ > kMostStepsOwed;
}

std::string TimedOperator::Save(Arena& arena) const {
  StateWriter writer(arena);
  writer.WriteNumber(input_.time);
  writer.WriteNumber(input_.progress.last_watermark);
  writer.WriteNumber(whole_from_);
  SaveContent(writer);
  return std::move(writer).Finish();
}

absl::Status TimedOperator::Restore(absl::string_view state, Thread& thread) {
  StateReader reader(state, thread.arena);
  Input input{.time = reader.ReadNumber()};
  input.progress.last_watermark = reader.ReadNumber();
  whole_from_ = reader.ReadNumber();
  RestoreContent(reader, thread);
  NES_RETURN_IF_ERROR(std::move(reader).Finish());
  Seal(input);
  const std::scoped_lock lock(mutex_);
  input_ = input;
  return absl::OkStatus();
}

// With windows it can start afresh, for a source that has been added. The one window over
// everything must not come out twice.
void TimedOperator::RestoreEnded() {
  has_ended_before_ = window_.is_whole();
  wake_();
}

void TimedOperator::NoteLate(const Late& late) {
  if (late.begin == late.end) return;
  if (stragglers_ != nullptr) stragglers_->Write(late.schema, late.batch, late.begin, late.end);
  statistics_.late_rows += late.weight;
  statistics_.Warn(
      "late at an operator",
      absl::StrCat(CountOf(late_rows_ += late.weight, "row"),
                   " came too late for a window that had closed without them. Their source was "
                   "added to the running query, cut off beyond max_wait, or idle. If idle, raise "
                   "its idle_timeout or its max_delay."));
}

void TimedOperator::CountTimeless(uint64_t rows) {
  if (rows == 0) return;
  statistics_.bad_rows += rows;
  statistics_.Warn("without time",
                   absl::StrCat(CountOf(timeless_rows_ += rows, "row"),
                                " of a subquery or join in no window, because the time is NULL or "
                                "out of range. After an outer join, use its `start` as the time."));
}

}  // namespace nes
