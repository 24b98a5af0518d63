#include "nes-runtime/dataflow/dataflow.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "nes-common/status.h"

namespace nes {
namespace {

// Small batches gather into a chunk until it has this size.
constexpr size_t kChunkBytes = size_t{128} << 10;

// Lets the other threads carry on for a while when the oldest task is slow.
constexpr size_t kTasksPerThread = 4;

void Encode(const Outlet& outlet, const Batch& batch, Arena& arena, std::vector<Chunk>& chunks) {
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

}  // namespace

Dataflow::Dataflow(TaskQueue& queue, std::vector<Pipeline> pipelines,
                   std::vector<std::unique_ptr<Outlet>> outlets)
    : queue_(queue), lanes_(pipelines.size()), outlets_(std::move(outlets)) {
  for (size_t index = 0; index < pipelines.size(); ++index) {
    Lane& lane = lanes_[index];
    lane.pipeline = std::move(pipelines[index]);
    lane.into = &into_outlets_;
    if (const Feed* target = lane.pipeline.target) {
      const auto feed_of = [](const Lane& other) -> const Feed* {
        return other.pipeline.feed.get();
      };
      lane.next = &*std::ranges::find(lanes_, target, feed_of);
      lane.next->is_input = false;
      lane.into = &lane.next->inputs;
    }
    lane.input_number = lane.into->AddInput();
  }
  survey_.resize(lanes_.size());
}

void Dataflow::Start(std::function<void(absl::Status)> on_end) {
  for (Lane& lane : lanes_) lane.pipeline.feed->Start(WakeFor(&lane));
  const Lock lock(mutex_);
  on_end_ = std::move(on_end);
  running_ = true;
  is_paused_ = true;
  queue_.Post([self = shared_from_this()](Thread& /*thread*/) { self->StartOutlets(); });
}

// On the queue, because a sink may have to wait to write its header.
void Dataflow::StartOutlets() {
  absl::Status status;
  for (const std::unique_ptr<Outlet>& outlet : outlets_) {
    status.Update(outlet->Start(WakeFor(nullptr)));
  }
  const Lock lock(mutex_);
  status_.Update(status);
  is_paused_ = false;
  Schedule();
}

void Dataflow::Drain() {
  const Lock lock(mutex_);
  if (!running_) return;
  is_draining_ = true;
  for (Lane& lane : lanes_) {
    lane.pipeline.feed->Drain();
    lane.may_have_work = true;
  }
  Schedule();
}

void Dataflow::Abort(absl::Status reason) {
  const Lock lock(mutex_);
  if (!running_) return;
  status_.Update(std::move(reason));
  for (const std::unique_ptr<Outlet>& outlet : outlets_) outlet->Interrupt();
  Schedule();
}

void Dataflow::Cut(std::function<void(Thread&)> at_cut) {
  const Lock lock(mutex_);
  cuts_.push_back(std::move(at_cut));
  Schedule();
}

std::vector<PipelineState> Dataflow::Survey() {
  const Lock lock(mutex_);
  if (running_) SurveyLanes();
  return survey_;
}

void Dataflow::SurveyLanes() {
  std::ranges::transform(lanes_, survey_.begin(), [](const Lane& lane) {
    return PipelineState{.feed = lane.pipeline.feed->Survey(),
                         .rows_fed = lane.rows_fed,
                         .rows_passed = CountPassed(lane.pipeline),
                         .progress = lane.progress(),
                         .is_paused = lane.is_input && lane.is_ahead,
                         .holding_for = lane.into->HoldingFor(lane.input_number)};
  });
}

Wake Dataflow::WakeFor(Lane* lane) {
  return [weak = weak_from_this(), lane] {
    const std::shared_ptr<Dataflow> self = weak.lock();
    if (self == nullptr) return;
    const Lock lock(self->mutex_);
    if (lane != nullptr) lane->may_have_work = true;
    self->Schedule();
  };
}

// At most one step waits in the queue, so fragments take turns, a task at a time.
void Dataflow::Schedule() {
  if (!running_ || std::exchange(step_is_queued_, true)) return;
  queue_.Post([self = shared_from_this()](Thread& thread) { self->Step(thread); });
}

void Dataflow::Step(Thread& thread) {
  Lock lock(mutex_);
  step_is_queued_ = false;
  if (!running_ || is_paused_) return;
  if (Lane* lane = Admit()) {
    Admitted& admitted = lane->admitted.back();
    Schedule();  // For another thread to take the next task.
    lock.unlock();
    admitted.outcome = Run(lane->pipeline, admitted, thread);
    lock.lock();
    admitted.has_run = true;
    Retire(lock);
    Schedule();
  } else if (unretired_ == 0) {
    ActWhileIdle(lock, thread);
  }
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

// A cut does not wait for a slow receiver: what it still admits is bounded by the state.
bool Dataflow::HasRoom() {
  const bool held_back = LongestBacklog() == Backlog::kFull && cuts_.empty();
  return status_.ok() && !held_back && unretired_ < kTasksPerThread * queue_.thread_count();
}

// What holds for an operator's output holds for its inputs, which come later in the list.
void Dataflow::ReassessLanes() {
  const bool outlet_is_satisfied = std::ranges::any_of(outlets_, &Outlet::is_satisfied);
  for (Lane& lane : lanes_) {
    const Lane* next = lane.next;
    const bool is_unwanted = next == nullptr
                                 ? outlet_is_satisfied
                                 : next->is_dismissed || lane.pipeline.target->is_satisfied();
    if (is_unwanted && !std::exchange(lane.is_dismissed, true)) {
      lane.pipeline.feed->Dismiss();
      lane.may_have_work = true;
    }
    const bool leads = lane.pipeline.is_paced && lane.into->IsFarAhead(lane.input_number);
    lane.is_ahead = !is_draining_ && !is_unwanted && (leads || (next != nullptr && next->is_ahead));
    lane.is_held =
        !is_unwanted && next != nullptr && (next->is_held || lane.pipeline.target->is_backlogged());
  }
}

Dataflow::Lane* Dataflow::Admit() {
  ReassessLanes();
  if (!HasRoom()) return nullptr;
  const auto rank = [&](const Lane& lane) {
    const bool must_wait = lane.is_input && (lane.is_ahead || lane.is_held || !cuts_.empty());
    const bool eligible = lane.may_have_work && !must_wait && !lane.progress().ended;
    return std::tuple(!eligible, lane.is_input, lane.progress().watermark, lane.last_turn);
  };
  while (true) {
    Lane& lane = *std::ranges::min_element(lanes_, {}, rank);
    if (std::get<0>(rank(lane))) return nullptr;
    if (std::unique_ptr<Task> task = lane.pipeline.feed->Take()) {
      lane.last_turn = ++turn_;
      lane.admitted.push_back(
          {.task = std::move(task), .number = turn_, .is_wanted = !lane.is_dismissed});
      ++unretired_;
      return &lane;
    }
    lane.may_have_work = false;
    if (!lane.is_input) ReassessLanes();  // An operator without work has caught up.
  }
}

absl::Status Dataflow::Run(const Pipeline& pipeline, Admitted& admitted, Thread& thread) const {
  admitted.output.resize(outlets_.size());
  const auto deliver = [&](const Batch& batch) {
    admitted.rows_delivered += batch.size;
    if (pipeline.target != nullptr) {
      return pipeline.target->Consume(batch, {.side = pipeline.side, .task = admitted.number},
                                      thread);
    }
    for (size_t index = 0; index < outlets_.size(); ++index) {
      Encode(*outlets_[index], batch, thread.arena, admitted.output[index]);
    }
    return absl::OkStatus();
  };
  return admitted.task->Run(thread, [&](Rows& rows) {
    if (!admitted.is_wanted) return absl::OkStatus();
    admitted.rows_fed += rows.selection.size;
    NES_ASSIGN_OR_RETURN(const Batch batch, pipeline.transform->Apply(rows, thread.arena));
    return Expand(pipeline.expansions, batch, thread.arena, deliver);
  });
}

// One thread retires for all. The others leave their finished tasks behind and go on.
void Dataflow::Retire(Lock& lock) {
  if (std::exchange(is_retiring_, true)) return;
  const auto can_retire = [](const Lane& lane) {
    return !lane.admitted.empty() && lane.admitted.front().has_run;
  };
  for (auto lane = std::ranges::find_if(lanes_, can_retire); lane != lanes_.end();
       lane = std::ranges::find_if(lanes_, can_retire)) {
    Admitted oldest = std::move(lane->admitted.front());
    lane->admitted.pop_front();
    if (status_.ok()) {
      oldest.is_wanted = !lane->is_dismissed;
      lock.unlock();
      const absl::Status delivered = Deliver(*lane, oldest);
      lock.lock();
      status_.Update(delivered);
      ReassessLanes();
    }
    --unretired_;
    Schedule();
  }
  is_retiring_ = false;
}

absl::Status Dataflow::Deliver(Lane& lane, Admitted& admitted) {
  const absl::StatusOr<Progress> own =
      admitted.task->Retire(admitted.is_wanted ? admitted.outcome : absl::OkStatus());
  if (admitted.is_wanted) NES_RETURN_IF_ERROR(own.status());
  Lock lock(mutex_);
  if (lane.progress().ended) return absl::OkStatus();
  lane.rows_fed += admitted.rows_fed;
  lane.into->Note(lane.input_number, own.value_or(Progress{.ended = true}),
                  admitted.rows_delivered);
  const Progress merged = lane.into->merged();
  lock.unlock();
  if (Operator* target = lane.pipeline.target) {
    target->Advance(merged, admitted.number);
    return absl::OkStatus();
  }
  for (size_t index = 0; index < outlets_.size(); ++index) {
    NES_RETURN_IF_ERROR(outlets_[index]->Write(std::move(admitted.output[index]), merged));
  }
  return absl::OkStatus();
}

void Dataflow::ActWhileIdle(Lock& lock, Thread& thread) {
  if (status_.ok() && !cuts_.empty()) {
    const auto cuts = std::exchange(cuts_, {});
    is_paused_ = true;
    lock.unlock();
    for (const auto& at_cut : cuts) at_cut(thread);
    lock.lock();
    is_paused_ = false;
    Schedule();
    return;
  }
  const bool delivered = LongestBacklog() == Backlog::kNone;
  // A limit ends before its inputs do, and a channel among them must not be cut off.
  const bool all_ended =
      std::ranges::all_of(lanes_, [](const Lane& lane) { return lane.progress().ended; });
  if (!status_.ok() || (delivered && all_ended)) End(lock);
}

// Files and connections are released before anyone hears of the end, and may be reused at once.
void Dataflow::End(Lock& lock) {
  SurveyLanes();
  running_ = false;
  const absl::Status status = status_;
  const auto on_end = std::exchange(on_end_, nullptr);
  lock.unlock();
  for (Lane& lane : lanes_) lane.pipeline = {};
  outlets_.clear();
  on_end(status);
}

}  // namespace nes
