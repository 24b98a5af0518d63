#include "nes-runtime/dataflow/scheduler.h"

#include <algorithm>
#include <utility>

namespace nes {

Scheduler::Scheduler(absl::Span<const Pipeline> pipelines) : lanes_(pipelines.size()) {
  for (size_t index = 0; index < pipelines.size(); ++index) {
    const Pipeline& pipeline = pipelines[index];
    Junction& into = JunctionAt(pipeline.target);
    lanes_[index] = {.pipeline = index,
                     .feed = pipeline.feed.get(),
                     .into = &into,
                     .input_number = into.confluence.AddInput(),
                     .is_paced = pipeline.is_paced};
    into.inputs.push_back(&lanes_[index]);
  }
  for (Lane& lane : lanes_) Enqueue(lane);
}

Scheduler::Junction& Scheduler::JunctionAt(Operator* target) {
  const auto known = std::ranges::find(junctions_, target, &Junction::target);
  if (known != junctions_.end()) return *known;
  if (target == nullptr) return junctions_.emplace_back();
  Lane& output = *std::ranges::find(lanes_, target, &Lane::feed);
  output.is_input = false;
  return junctions_.emplace_back(Junction{.target = target, .output = &output});
}

void Scheduler::Enqueue(Lane& lane) {
  const Progress& progress = lane.progress();
  if (lane.queue != nullptr || progress.ended) return;
  Place place{progress.watermark, lane.last_turn, lane.pipeline};
  if (!lane.is_input) {
    lane.queue = &operators_;
  } else if (progress.is_live) {
    lane.queue = &live_inputs_;
    place.watermark = kStartOfTime;
  } else {
    lane.queue = &finite_inputs_;
  }
  lane.place = lane.queue->insert(place).first;
}

// Returns whether it was waiting.
bool Scheduler::Dequeue(Lane& lane) {
  if (lane.queue == nullptr) return false;
  std::exchange(lane.queue, nullptr)->erase(lane.place);
  return true;
}

void Scheduler::StopPausing() {
  is_draining_ = true;
  for (Lane& lane : lanes_) Enqueue(lane);
}

void Scheduler::DismissUnwanted(bool are_outlets_satisfied) {
  for (Junction& junction : junctions_) {
    const bool is_unwanted = junction.target == nullptr ? are_outlets_satisfied
                                                        : junction.output->into->is_dismissed ||
                                                              junction.target->is_satisfied();
    if (!is_unwanted || std::exchange(junction.is_dismissed, true)) continue;
    for (Lane* lane : junction.inputs) {
      lane->feed->Dismiss();
      Enqueue(*lane);
    }
  }
}

std::optional<Scheduler::Turn> Scheduler::Next(bool takes_input) {
  std::optional<Turn> turn = NextOf(operators_);
  for (int attempt = 0; attempt < 2 && takes_input && !turn; ++attempt) {
    prefers_live_ = !prefers_live_;
    turn = NextOf(prefers_live_ ? live_inputs_ : finite_inputs_);
  }
  return turn;
}

std::optional<Scheduler::Turn> Scheduler::NextOf(Queue& queue) {
  for (auto next = queue.begin(); next != queue.end();) {
    Lane& lane = lanes_[next++->pipeline];
    if (lane.is_input && (IsAhead(lane) || IsHeld(lane))) continue;
    Dequeue(lane);
    if (std::unique_ptr<Task> task = lane.feed->Take()) {
      lane.last_turn = ++turn_;
      Enqueue(lane);
      return Turn{.pipeline = lane.pipeline, .number = turn_, .task = std::move(task)};
    }
  }
  return std::nullopt;
}

// What holds for an operator's output holds for its inputs.
bool Scheduler::IsAhead(const Lane& lane) const {
  if (is_draining_ || lane.into->is_dismissed) return false;
  if (lane.is_paced && lane.into->confluence.IsFarAhead(lane.input_number)) return true;
  return lane.into->output != nullptr && IsAhead(*lane.into->output);
}

bool Scheduler::IsHeld(const Lane& lane) {
  const Junction& into = *lane.into;
  if (into.is_dismissed || into.target == nullptr) return false;
  return into.target->is_backlogged() || IsHeld(*into.output);
}

Progress Scheduler::Note(size_t pipeline, const Progress& progress, uint64_t rows) {
  Lane& lane = lanes_[pipeline];
  lane.into->confluence.Note(lane.input_number, progress, rows);
  if (Dequeue(lane)) Enqueue(lane);
  return lane.into->confluence.merged();
}

bool Scheduler::IsPaused(size_t pipeline) const {
  return lanes_[pipeline].is_input && IsAhead(lanes_[pipeline]);
}

absl::Duration Scheduler::HoldingFor(size_t pipeline) const {
  const Lane& lane = lanes_[pipeline];
  return lane.into->confluence.HoldingFor(lane.input_number);
}

bool Scheduler::HaveAllEnded() const {
  return std::ranges::all_of(
      junctions_, [](const Junction& junction) { return junction.confluence.merged().ended; });
}

}  // namespace nes
