#include "nes-runtime/dataflow/dataflow.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/cleanup/cleanup.h"

#include "nes-common/status.h"
#include "nes-runtime/quality/pacer.h"

namespace nes {
namespace {

// Small batches gather into a chunk until it has this size.
constexpr size_t kChunkBytes = size_t{128} << 10;

// Lets the other threads carry on for a while when the oldest task is slow.
constexpr size_t kTasksPerThread = 4;

// Charges the time that has passed to one account after another.
class Stopwatch {
 public:
  void Charge(std::chrono::nanoseconds& account) {
    const Clock::time_point now = Clock::now();
    account += now - std::exchange(last_, now);
  }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point last_ = Clock::now();
};

void Encode(const Outlet& outlet, const Batch& offered, Arena& arena, std::vector<Chunk>& chunks) {
  const Arena::Scope scope(arena);
  const Batch batch = outlet.Select(offered, arena);
  if (batch.size == 0) return;
  if (chunks.empty() || chunks.back().bytes.size() >= kChunkBytes) chunks.emplace_back();
  Chunk& chunk = chunks.back();
  const size_t size_before = chunk.bytes.size();
  outlet.Encode(batch, arena, chunk.bytes);
  if (chunk.bytes.size() > size_before) chunk.rows += batch.size;
  if (chunk.bytes.empty()) chunks.pop_back();
}

// Takes `batch` through each of `expansions`, and passes what comes out to `consume`.
absl::Status Expand(absl::Span<const Expansion> expansions, const Batch& batch, Arena& arena,
                    Expander::Consumer consume) {
  if (batch.size == 0) return absl::OkStatus();
  if (expansions.empty()) return consume(batch);
  const Expansion& first = expansions.front();
  return first.expander->Expand(batch, arena, [&](const Batch& expanded) {
    Rows rows = Rows::Of(expanded, arena);
    NES_ASSIGN_OR_RETURN(const Batch transformed, first.transform->Apply(rows, arena));
    return Expand(expansions.subspan(1), transformed, arena, consume);
  });
}

std::vector<uint64_t> CountPassed(const Pipeline& pipeline) {
  std::vector<uint64_t> counts = pipeline.transform->CountPassed();
  for (const Expansion& expansion : pipeline.expansions) {
    counts.push_back(expansion.expander->CountMade());
    const std::vector<uint64_t> passed = expansion.transform->CountPassed();
    counts.insert(counts.end(), passed.begin(), passed.end());
  }
  return counts;
}

std::vector<Connection> ListConnections(const Pipeline& pipeline) {
  std::vector<Connection> connections(pipeline.transform->CountPassed().size());
  for (const Expansion& expansion : pipeline.expansions) {
    connections.push_back(expansion.expander->connection());
    connections.resize(connections.size() + expansion.transform->CountPassed().size());
  }
  return connections;
}

}  // namespace

Dataflow::Dataflow(TaskQueue& queue, std::vector<Pipeline> pipelines,
                   std::vector<std::unique_ptr<Outlet>> outlets,
                   std::unique_ptr<Committer> committer, std::shared_ptr<MemoryBudget> budget,
                   std::shared_ptr<Pacer> pacer)
    : queue_(queue),
      pipelines_(std::move(pipelines)),
      outlets_(std::move(outlets)),
      committer_(std::move(committer)),
      budget_(std::move(budget)),
      pacer_(std::move(pacer)),
      scheduler_(pipelines_),
      lanes_(pipelines_.size()),
      survey_(pipelines_.size()) {
  std::map<const Feed*, Lane*> fed;
  for (size_t index = 0; index < pipelines_.size(); ++index)
    fed[pipelines_[index].feed.get()] = &lanes_[index];
  for (size_t index = 0; index < pipelines_.size(); ++index) {
    Lane* const output = lanes_[index].target_output = fed[pipelines_[index].target];
    if (output != nullptr) output->trigger = kUnknownInstant;
  }
}

void Dataflow::Start(std::function<void(absl::Status)> on_end, AtRest on_suspended) {
  for (size_t index = 0; index < pipelines_.size(); ++index) {
    pipelines_[index].feed->Start(WakeFor(index));
    for (const Expansion& expansion : pipelines_[index].expansions)
      expansion.expander->Start(WakeFor(std::nullopt));
  }
  if (committer_ != nullptr) committer_->Start(WakeFor(std::nullopt));
  const Lock lock(mutex_);
  memory_ = std::make_shared<MemoryAccount>(budget_, MakeEvict());
  on_end_ = std::move(on_end);
  on_suspended_ = std::move(on_suspended);
  running_ = true;
  is_paused_ = true;
  queue_.Post([self = shared_from_this()](Thread& /*thread*/) { self->StartOutlets(); });
}

// On the queue, because a sink may have to wait to write its header.
void Dataflow::StartOutlets() {
  absl::Status status;
  for (const std::unique_ptr<Outlet>& outlet : outlets_) {
    status.Update(outlet->Start(WakeFor(std::nullopt)));
  }
  const Lock lock(mutex_);
  status_.Update(status);
  is_paused_ = false;
  Schedule();
}

void Dataflow::Drain() { EndSources(&Feed::Drain); }

void Dataflow::Suspend() { EndSources(&Feed::Suspend); }

void Dataflow::EndSources(void (Feed::*end)()) {
  const Lock lock(mutex_);
  if (!running_) return;
  for (const Pipeline& pipeline : pipelines_) std::invoke(end, *pipeline.feed);
  scheduler_.StopPausing();
  Schedule();
}

void Dataflow::RunOut(size_t pipeline) {
  const Lock lock(mutex_);
  if (!running_) return;
  pipelines_[pipeline].feed->RunOut();
  scheduler_.Wake(pipeline);
  Schedule();
}

void Dataflow::Abort(absl::Status reason) {
  const Lock lock(mutex_);
  if (!running_) return;
  status_.Update(std::move(reason));
  for (const std::unique_ptr<Outlet>& outlet : outlets_) outlet->Interrupt();
  Schedule();
}

void Dataflow::Cut(AtRest at_cut) {
  const Lock lock(mutex_);
  cuts_.push_back(std::move(at_cut));
  Schedule();
}

std::vector<PipelineState> Dataflow::Survey() {
  const Lock lock(mutex_);
  if (running_) SurveyLanes();
  return survey_;
}

uint64_t Dataflow::MeasureMemory() {
  const Lock lock(mutex_);
  return running_ ? memory_->bytes() : 0;
}

MemoryAccount::Evict Dataflow::MakeEvict() {
  return [weak = weak_from_this()](absl::Status reason) {
    if (const std::shared_ptr<Dataflow> self = weak.lock()) self->Abort(std::move(reason));
  };
}

void Dataflow::SurveyLanes() {
  for (size_t index = 0; index < pipelines_.size(); ++index) {
    survey_[index] = {.feed = pipelines_[index].feed->Survey(),
                      .rows_fed = lanes_[index].rows_fed,
                      .rows_passed = CountPassed(pipelines_[index]),
                      .connections = ListConnections(pipelines_[index]),
                      .effort = lanes_[index].effort,
                      .progress = scheduler_.progress(index),
                      .is_paused = scheduler_.IsPaused(index),
                      .holding_for = scheduler_.HoldingFor(index)};
  }
}

Wake Dataflow::WakeFor(std::optional<size_t> pipeline) {
  return [weak = weak_from_this(), pipeline] {
    const std::shared_ptr<Dataflow> self = weak.lock();
    if (self == nullptr) return;
    const Lock lock(self->mutex_);
    if (pipeline) self->scheduler_.Wake(*pipeline);
    self->Schedule();
  };
}

// At most one step waits in the queue, so fragments take turns, a task at a time.
void Dataflow::Schedule() {
  if (!running_ || std::exchange(step_is_queued_, true)) return;
  TaskQueue::Job step = [self = shared_from_this()](Thread& thread) {
    self->Step(thread);
  };
  if (pacer_ == nullptr) return queue_.Post(std::move(step));
  const Instant now = SteadyNow();
  const Instant arrival = backlog_age_ ? SecondsAfter(now, -*backlog_age_) : kUnknownInstant;
  queue_.Post(std::move(step), pacer_->UrgencyOf(arrival, now));
}

void Dataflow::Step(Thread& thread) {
  Lock lock(mutex_);
  step_is_queued_ = false;
  if (!running_ || is_paused_) return;
  const MemoryAccount::Scope charged(*memory_);
  CutIfDue();
  if (Admitted* admitted = Admit()) {
    Schedule();  // For another thread to take the next task.
    lock.unlock();
    admitted->outcome = Run(*admitted, thread);
    MemoryAccount::MakeRoomFor(0).IgnoreError();  // An eviction aborts the dataflow.
    lock.lock();
    admitted->has_run = true;
    finished_.push_back(&lanes_[admitted->turn.pipeline]);
    Retire(lock);
    Schedule();
  } else if (unretired_ == 0) {
    backlog_age_ = 0;
    ActWhileIdle(lock, thread);
  }
}

void Dataflow::CutIfDue() {
  if (committer_ == nullptr || !uncommitted_rows_ || !cuts_.empty()) return;
  if (!committer_->IsDue({.rows = *uncommitted_rows_, .is_last = scheduler_.HaveAllEnded()}))
    return;
  // No task retires while this runs, so it needs no lock.
  cuts_.emplace_back([this](Thread& thread, const std::vector<PipelineState>& states) {
    uncommitted_rows_.reset();
    committer_->Commit(thread, states);
  });
}

Backlog Dataflow::LongestBacklog() {
  Backlog longest = Backlog::kNone;
  for (const std::unique_ptr<Outlet>& outlet : outlets_) {
    const absl::StatusOr<Backlog> backlog = outlet->backlog();
    status_.Update(backlog.status());
    longest = std::max(longest, backlog.value_or(Backlog::kNone));
  }
  return longest;
}

// A cut does not wait for a slow receiver. It still admits the windows that have closed, whose rows
// count towards the memory limit until they are committed.
bool Dataflow::HasRoom() {
  const bool held_back = LongestBacklog() == Backlog::kFull && cuts_.empty();
  return status_.ok() && !held_back && unretired_ < kTasksPerThread * queue_.thread_count();
}

bool Dataflow::AreExpandersReady() {
  if (are_expanders_ready_) return true;
  bool are_ready = true;
  for (const Pipeline& pipeline : pipelines_) {
    for (const Expansion& expansion : pipeline.expansions) {
      const absl::StatusOr<bool> is_ready = expansion.expander->is_ready();
      status_.Update(is_ready.status());
      are_ready = are_ready && is_ready.value_or(false);
    }
  }
  are_expanders_ready_ = are_ready;
  return are_ready;
}

void Dataflow::DismissUnwanted() {
  scheduler_.DismissUnwanted(std::ranges::any_of(outlets_, &Outlet::is_satisfied));
}

Dataflow::Admitted* Dataflow::Admit() {
  DismissUnwanted();
  if (!HasRoom()) return nullptr;
  std::optional<Scheduler::Turn> turn =
      scheduler_.Next(/*takes_input=*/cuts_.empty() && AreExpandersReady());
  if (!turn) return nullptr;
  ++unretired_;
  const size_t pipeline = turn->pipeline;
  const Instant arrival = lanes_[pipeline].trigger.value_or(turn->task->arrival());
  if (pacer_ != nullptr) NoteAge(arrival);
  return &lanes_[pipeline].admitted.emplace_back(
      Admitted{.turn = *std::move(turn),
               .arrival = arrival,
               .is_wanted = !scheduler_.is_dismissed(pipeline)});
}

void Dataflow::NoteAge(Instant arrival) {
  const Instant now = SteadyNow();
  backlog_age_.reset();
  if (arrival != kUnknownInstant) backlog_age_ = SecondsBetween(arrival, now);
  if (pacer_->valve() == nullptr) return;
  double queueing = 0;
  for (const std::unique_ptr<Outlet>& outlet : outlets_)
    queueing = std::max(queueing, outlet->MeasureQueueing(now));
  pacer_->valve()->NoteQueueing(queueing);
}

void Dataflow::NoteExpense(const Admitted& admitted, bool is_input) const {
  using Seconds = std::chrono::duration<double>;
  const Effort& effort = admitted.effort;
  Expense expense{.other_seconds = Seconds(effort.in_transforms + effort.in_target).count()};
  (is_input ? expense.reading_seconds : expense.other_seconds) += Seconds(effort.in_feed).count();
  for (const std::vector<Chunk>& chunks : admitted.output) {
    for (const Chunk& chunk : chunks) expense.bytes_out += chunk.bytes.size();
  }
  pacer_->NoteExpense(expense, SteadyNow());
}

absl::Status Dataflow::Run(Admitted& admitted, Thread& thread) const {
  const Pipeline& pipeline = pipelines_[admitted.turn.pipeline];
  admitted.output.resize(outlets_.size());
  Stopwatch stopwatch;
  Effort& effort = admitted.effort;
  const auto deliver = [&](const Batch& batch) {
    stopwatch.Charge(effort.in_transforms);
    const absl::Cleanup at_end = [&] {
      stopwatch.Charge(effort.in_target);
    };
    admitted.rows_delivered += batch.size;
    if (pipeline.target != nullptr) {
      return pipeline.target->Consume(batch, {.side = pipeline.side, .task = admitted.turn.number},
                                      thread);
    }
    for (size_t index = 0; index < outlets_.size(); ++index) {
      Encode(*outlets_[index], batch, thread.arena, admitted.output[index]);
    }
    return absl::OkStatus();
  };
  const absl::Cleanup at_end = [&] {
    stopwatch.Charge(effort.in_feed);
  };
  return admitted.turn.task->Run(thread, [&](Rows& rows) {
    if (!admitted.is_wanted) return absl::OkStatus();
    stopwatch.Charge(effort.in_feed);
    admitted.rows_fed += rows.selection.size;
    NES_ASSIGN_OR_RETURN(const Batch batch, pipeline.transform->Apply(rows, thread.arena));
    stopwatch.Charge(effort.in_transforms);
    return Expand(pipeline.expansions, batch, thread.arena, deliver);
  });
}

// One thread retires for all. The others leave their finished tasks behind and go on.
void Dataflow::Retire(Lock& lock) {
  if (std::exchange(is_retiring_, true)) return;
  for (; !finished_.empty(); finished_.pop_front()) {
    Lane& lane = *finished_.front();
    while (!lane.admitted.empty() && lane.admitted.front().has_run) RetireOldest(lock, lane);
  }
  is_retiring_ = false;
}

void Dataflow::RetireOldest(Lock& lock, Lane& lane) {
  Admitted oldest = std::move(lane.admitted.front());
  lane.admitted.pop_front();
  if (status_.ok()) {
    oldest.is_wanted = !scheduler_.is_dismissed(oldest.turn.pipeline);
    lock.unlock();
    const absl::Status delivered = Deliver(oldest);
    lock.lock();
    status_.Update(delivered);
    DismissUnwanted();
  }
  if (committer_ != nullptr) uncommitted_rows_ = uncommitted_rows_.value_or(0) + oldest.rows_fed;
  --unretired_;
  Schedule();
}

absl::Status Dataflow::Deliver(Admitted& admitted) {
  const size_t pipeline = admitted.turn.pipeline;
  const absl::StatusOr<Progress> own =
      admitted.turn.task->Retire(admitted.is_wanted ? admitted.outcome : absl::OkStatus());
  if (admitted.is_wanted) NES_RETURN_IF_ERROR(own.status());
  Lock lock(mutex_);
  if (scheduler_.progress(pipeline).ended) return absl::OkStatus();
  Lane& lane = lanes_[pipeline];
  lane.rows_fed += admitted.rows_fed;
  lane.effort.in_feed += admitted.effort.in_feed;
  lane.effort.in_transforms += admitted.effort.in_transforms;
  lane.effort.in_target += admitted.effort.in_target;
  if (lane.target_output != nullptr) lane.target_output->trigger = admitted.arrival;
  const bool is_input = !lane.trigger;
  const Progress merged =
      scheduler_.Note(pipeline, own.value_or(Progress{.ended = true}), admitted.rows_delivered);
  lock.unlock();
  if (pacer_ != nullptr) NoteExpense(admitted, is_input);
  if (Operator* target = pipelines_[pipeline].target) {
    target->Advance(merged, admitted.turn.number);
    return absl::OkStatus();
  }
  return WriteOut(admitted, merged);
}

// Progress alone may close a window further on, whose latency then counts from this arrival.
absl::Status Dataflow::WriteOut(Admitted& admitted, const Progress& progress) {
  const bool has_progressed = std::exchange(written_, progress) != progress;
  for (size_t index = 0; index < outlets_.size(); ++index) {
    std::vector<Chunk>& chunks = admitted.output[index];
    if (chunks.empty() && has_progressed && outlets_[index]->relays_progress())
      chunks.emplace_back();
    for (Chunk& chunk : chunks) chunk.arrival = admitted.arrival;
    NES_RETURN_IF_ERROR(outlets_[index]->Write(std::move(chunks), progress));
  }
  return absl::OkStatus();
}

void Dataflow::ActWhileIdle(Lock& lock, Thread& thread) {
  if (status_.ok() && !cuts_.empty()) {
    const auto cuts = std::exchange(cuts_, {});
    is_paused_ = true;
    SurveyLanes();
    const std::vector<PipelineState> states = survey_;
    lock.unlock();
    for (const AtRest& at_cut : cuts) at_cut(thread, states);
    lock.lock();
    is_paused_ = false;
    Schedule();
    return;
  }
  const bool is_committed =
      committer_ == nullptr || (!uncommitted_rows_ && committer_->is_settled());
  const bool delivered = LongestBacklog() == Backlog::kNone && is_committed;
  // A limit ends before its inputs do, and a channel among them must not be cut off.
  if (!status_.ok() || (delivered && scheduler_.HaveAllEnded())) End(lock, thread);
}

// Files and connections are released before anyone hears of the end, and may be reused at once.
void Dataflow::End(Lock& lock, Thread& thread) {
  SurveyLanes();
  running_ = false;
  const absl::Status status = status_;
  const auto on_end = std::exchange(on_end_, nullptr);
  const AtRest on_suspended = std::exchange(on_suspended_, nullptr);
  const auto unmade_cuts = std::exchange(cuts_, {});
  lock.unlock();
  const auto is_suspended = [](const PipelineState& state) {
    return state.progress.is_suspended;
  };
  if (status.ok() && on_suspended && std::ranges::any_of(survey_, is_suspended))
    on_suspended(thread, survey_);
  for (Pipeline& pipeline : pipelines_) pipeline = {};
  outlets_.clear();
  committer_.reset();
  on_end(status);
}

}  // namespace nes
