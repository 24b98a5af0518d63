#include "nes-federation/delegate_operator.h"

#include <algorithm>
#include <atomic>
#include <functional>
#include <mutex>
#include <shared_mutex>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"

#include "nes-common/status.h"
#include "nes-federation/wrapper.h"

namespace nes {
namespace {

class DelegateOperator final : public TimedOperator {
 public:
  DelegateOperator(const Plan& plan, std::unique_ptr<RemoteJob> job, const OperatorContext& context)
      : TimedOperator(*plan.window(), context),
        delegate_(*plan.As<plan::Delegate>()),
        inputs_(plan.InputSchemas()),
        job_(std::move(job)) {}

  absl::Status Consume(const Batch& batch, Origin origin, Thread& thread) override {
    const std::shared_lock lock(sealing_mutex_);
    const Schema& schema = inputs_[origin.side];
    const Selection timely = SelectTimely(batch, origin.side, thread.arena);
    if (timely.size == 0) return absl::OkStatus();
    const Batch rows = AllocateColumnList(schema.size(), timely.size, thread.arena);
    for (size_t column = 0; column < schema.size(); ++column)
      rows.columns[column] = Gather(schema[column], batch.columns[column], timely, thread.arena);
    return Blame(job_->Feed(origin.side, rows, thread.arena));
  }

 private:
  absl::Status Blame(const absl::Status& status) const {
    return WithContext(status, absl::StrCat("Engine `", delegate_.engine.name.spelling, "`"));
  }

  Selection SelectTimely(const Batch& batch, size_t side, Arena& arena) {
    const ColumnData times = batch.columns[delegate_.time_columns[side]];
    const Period range = window().Range();
    Selection timely{.rows = arena.Allocate<uint32_t>(batch.size)};
    Ticks greatest = kStartOfTime;
    for (size_t row = 0; row < batch.size; ++row) {
      const Ticks time = times.As<Ticks>()[row];
      if (times.IsNull(row) || !range.Holds(time)) {
        CountTimeless(1);
      } else if (time < sealed_until_) {
        NoteLate({inputs_[side], batch, row, row + 1});
      } else {
        timely.rows[timely.size++] = row;
        greatest = std::max(greatest, time);
      }
    }
    for (Ticks known = greatest_; known < greatest;)
      greatest_.compare_exchange_weak(known, greatest);
    return timely;
  }

  void OnStart(const Wake& wake) override { job_->Start(wake); }
  Connection connection() const override { return job_->Look().connection; }

  // Windows beyond the last row are empty, and need not be asked for.
  void Seal(const Input& input) override {
    const Ticks until = window().FirstOpenTime(input.time);
    if (until <= sealed_until_) return;
    const std::scoped_lock lock(sealing_mutex_);
    sealed_until_ = until;
    if (greatest_ == kStartOfTime) return;
    const Ticks last_end =
        window().FirstEndingAfter(greatest_).end + window().size - window().advance;
    awaited_ = std::min(until, last_end);
    job_->CloseWindows(awaited_);
  }

  // Owing rows pauses the input after a while, which a mere round trip should not.
  Outlook Look(const Input& input) override {
    const RemoteJob::State state = job_->Look();
    const bool is_waiting = state.closed_until < awaited_;
    through_ =
        std::max(through_, is_waiting ? std::min(state.closed_until, input.time) : input.time);
    const bool must_wait = is_waiting && (input.progress.ended || state.is_congested);
    return {.watermark = window().FirstOpenBound(through_, delegate_.promises),
            .owes_rows = state.has_results || !state.failure.ok() || must_wait,
            .holds_rows =
                is_waiting || (greatest_ != kStartOfTime && greatest_ + window().size > through_)};
  }

  std::optional<Work> NextWork(const Input& /*input*/) override {
    const RemoteJob::State state = job_->Look();
    if (!state.has_results && state.failure.ok()) return std::nullopt;
    return Work{.run = std::bind_front(&DelegateOperator::Collect, this), .is_exclusive = true};
  }

  absl::Status Collect(Thread& thread, Task::Pipeline pipeline) {
    NES_RETURN_IF_ERROR(Blame(job_->Look().failure));
    absl::Status later;
    const absl::Status collected = job_->Collect(thread.arena, [&](const Batch& batch) {
      Rows rows = Rows::Of(batch, thread.arena);
      return later = pipeline(rows);
    });
    return later.ok() ? Blame(collected) : later;
  }

  void SaveContent(StateWriter& /*writer*/) const override {}
  void RestoreContent(StateReader& /*reader*/, Thread& /*thread*/) override {}

  const plan::Delegate delegate_;
  const std::vector<Schema> inputs_;
  const std::unique_ptr<RemoteJob> job_;

  std::shared_mutex sealing_mutex_;  // So that no row is fed after its window has been closed.
  Ticks sealed_until_ = kStartOfTime;
  std::atomic<Ticks> greatest_ = kStartOfTime;  // Of the rows that have been fed.
  std::atomic<Ticks> awaited_ = kStartOfTime;
  Ticks through_ = kStartOfTime;  // The windows up to here are out.
};

}  // namespace

absl::StatusOr<std::unique_ptr<Operator>> OpenDelegate(const Plan& plan,
                                                       const OperatorContext& operators,
                                                       const ConnectorContext& connectors) {
  const Engine& engine = plan.As<plan::Delegate>()->engine;
  absl::StatusOr<std::unique_ptr<RemoteJob>> job =
      Registry<EngineWrapper>::Find(engine.type)->open(plan, connectors);
  NES_RETURN_IF_ERROR(WithContext(job.status(), "Engine `" + engine.name.spelling + "`"));
  return std::make_unique<DelegateOperator>(plan, *std::move(job), operators);
}

}  // namespace nes
