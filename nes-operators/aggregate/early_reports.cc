#include "nes-operators/aggregate/early_reports.h"

#include <algorithm>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <utility>

#include "absl/container/flat_hash_set.h"

#include "nes-common/data/key_hash.h"
#include "nes-common/status.h"
#include "nes-functions/aggregate/finality.h"
#include "nes-operators/aggregate/report_timer.h"

namespace nes {
namespace {

using Hashes = absl::flat_hash_set<uint64_t>;

class EarlyReporter final : public Operator {
 public:
  EarlyReporter(const Aggregate& aggregate, std::unique_ptr<Operator> inner, MakeOperator make,
                IoPool& io)
      : closed_(aggregate.ClosedSchema()),
        mark_column_(aggregate.FindCall(kIsFinal)),
        inner_(std::move(inner)),
        make_(std::move(make)),
        timer_(io, aggregate.early_interval.value_or(kLeastEarlyInterval)) {}

  void Start(Wake wake) override {
    wake_ = wake;
    timer_.Start(wake);
    inner_->Start(std::move(wake));
  }

  absl::Status Consume(const Batch& batch, Origin origin, Thread& thread) override {
    const std::shared_lock lock(content_mutex_);
    timer_.NoteRows();
    return inner_->Consume(batch, origin, thread);
  }

  // While the copy is made no window may close, so progress waits.
  void Advance(const Progress& progress, uint64_t task) override {
    std::unique_lock lock(mutex_);
    if (is_reporting_) {
      deferred_ = progress;
      return;
    }
    ++unfinished_;
    lock.unlock();
    inner_->Advance(progress, task);
    NoteFinished(std::nullopt);
  }

  std::unique_ptr<Task> Take() override {
    const std::scoped_lock lock(mutex_);
    if (is_reporting_) return nullptr;
    if (std::unique_ptr<Task> task = inner_->Take()) {
      ++unfinished_;
      return std::make_unique<FinalTask>(*this, std::move(task));
    }
    is_reporting_ = timer_.is_due() && unfinished_ == 0 && !progress_.ended;
    return is_reporting_ ? std::make_unique<EarlyTask>(*this) : nullptr;
  }

  void Dismiss() override { inner_->Dismiss(); }
  FeedState Survey() const override { return inner_->Survey(); }
  bool is_satisfied() const override { return inner_->is_satisfied(); }
  bool is_backlogged() const override { return inner_->is_backlogged(); }
  std::string Save(Arena& arena) const override { return inner_->Save(arena); }
  void RestoreEnded() override { inner_->RestoreEnded(); }

  absl::Status Restore(absl::string_view state, Thread& thread) override {
    return inner_->Restore(state, thread);
  }

 private:
  class FinalTask final : public Task {
   public:
    FinalTask(EarlyReporter& owner, std::unique_ptr<Task> inner)
        : owner_(owner), inner_(std::move(inner)) {}

    absl::Status Run(Thread& thread, Pipeline pipeline) override {
      return inner_->Run(thread, pipeline);
    }

    absl::StatusOr<Progress> Retire(absl::Status outcome) override {
      NES_ASSIGN_OR_RETURN(const Progress progress, inner_->Retire(std::move(outcome)));
      owner_.NoteFinished(progress);
      return progress;
    }

   private:
    EarlyReporter& owner_;
    const std::unique_ptr<Task> inner_;
  };

  class EarlyTask final : public Task {
   public:
    explicit EarlyTask(EarlyReporter& owner) : owner_(owner) {}

    absl::Status Run(Thread& thread, Pipeline pipeline) override {
      return owner_.Report(thread, pipeline);
    }

    absl::StatusOr<Progress> Retire(absl::Status outcome) override {
      NES_RETURN_IF_ERROR(outcome);
      return owner_.EndReport();
    }

   private:
    EarlyReporter& owner_;
  };

  void NoteFinished(std::optional<Progress> progress) {
    {
      const std::scoped_lock lock(mutex_);
      --unfinished_;
      progress_ = progress.value_or(progress_);
    }
    if (timer_.is_due()) wake_();
  }

  absl::Status Report(Thread& thread, Task::Pipeline pipeline) {
    NES_ASSIGN_OR_RETURN(const std::unique_ptr<Operator> copy, make_());
    copy->Start([] {});
    std::unique_lock lock(content_mutex_);
    const std::string state = inner_->Save(thread.arena);
    lock.unlock();
    NES_RETURN_IF_ERROR(copy->Restore(state, thread));
    copy->Advance(Progress::OfNothing(), 0);
    const Hashes before = std::exchange(reported_, {});
    while (const std::unique_ptr<Task> task = copy->Take()) {
      const absl::Status outcome = task->Run(thread, [&](Rows& rows) {
        KeepChanged(before, rows, thread.arena);
        return pipeline(rows);
      });
      NES_RETURN_IF_ERROR(task->Retire(outcome).status());
    }
    return absl::OkStatus();
  }

  void KeepChanged(const Hashes& before, Rows& rows, Arena& arena) {
    const size_t size = rows.batch.size;
    const absl::Span<uint64_t> hashes(arena.Allocate<uint64_t>(size), size);
    HashKeys(closed_, rows.batch.columns, 0, hashes);
    reported_.insert(hashes.begin(), hashes.end());
    Selection& selection = rows.selection;
    selection.size = std::remove_if(selection.rows, selection.rows + selection.size,
                                    [&](uint32_t row) { return before.contains(hashes[row]); }) -
                     selection.rows;
    if (!mark_column_) return;
    auto* marks = arena.Allocate<uint8_t>(size);
    std::fill_n(marks, size, 1);
    rows.batch.columns[*mark_column_].values = marks;
  }

  // Tasks retire one at a time, so no call of Advance overlaps this.
  Progress EndReport() {
    timer_.NoteReport();
    std::unique_lock lock(mutex_);
    is_reporting_ = false;
    const Progress progress = progress_;
    const std::optional<Progress> deferred = std::exchange(deferred_, std::nullopt);
    lock.unlock();
    if (deferred) Advance(*deferred, 0);
    wake_();
    return progress;
  }

  const Schema closed_;
  const std::optional<size_t> mark_column_;
  const std::unique_ptr<Operator> inner_;
  const MakeOperator make_;
  ReportTimer timer_;
  Wake wake_;
  std::shared_mutex content_mutex_;
  Hashes reported_;  // Of the groups as they were at the last report.

  std::mutex mutex_;
  size_t unfinished_ = 0;  // The inner one's tasks, and calls of its Advance.
  bool is_reporting_ = false;
  std::optional<Progress> deferred_;
  Progress progress_;  // Of its output.
};

}  // namespace

absl::StatusOr<std::unique_ptr<Operator>> AddEarlyReports(const Aggregate& aggregate,
                                                          MakeOperator make,
                                                          const OperatorContext& context) {
  NES_ASSIGN_OR_RETURN(std::unique_ptr<Operator> inner, make());
  return std::make_unique<EarlyReporter>(aggregate, std::move(inner), std::move(make), *context.io);
}

}  // namespace nes
