#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "absl/time/time.h"
#include "absl/types/span.h"

#include "nes-runtime/dataflow/confluence.h"
#include "nes-runtime/dataflow/pipeline.h"

namespace nes {

// Decides which of a fragment's pipelines has the next task. Those that have no work cost nothing,
// however many they are. Pipelines are known by their index. Not safe for concurrent use.
//
// Operators' output goes before new input. Live inputs take turns, with each other and with the
// finite ones, so that none starves. Among finite inputs the one furthest behind in event time goes
// first. An input that is far ahead of another is paused until that catches up, and so is the input
// of an operator that cannot keep up.
class Scheduler {
 public:
  struct Turn {
    size_t pipeline;
    uint64_t number;  // Ascending, from 1.
    std::unique_ptr<Task> task;
  };

  // Of the methods, only Wake may be called once the pipelines' feeds are gone.
  explicit Scheduler(absl::Span<const Pipeline> pipelines);

  // Its feed may have work again.
  void Wake(size_t pipeline) { Enqueue(lanes_[pipeline]); }

  // The sources have been told to end, so none is paused any more.
  void StopPausing();

  // Ends the feeds whose rows nobody wants any more.
  void DismissUnwanted(bool are_outlets_satisfied);

  // Takes a task from the feed whose turn it is, if any has one.
  std::optional<Turn> Next(bool takes_input);

  // A task has delivered `rows`. Returns the progress of all that flows into the same target.
  Progress Note(size_t pipeline, const Progress& progress, uint64_t rows);

  const Progress& progress(size_t pipeline) const { return lanes_[pipeline].progress(); }
  bool is_dismissed(size_t pipeline) const { return lanes_[pipeline].into->is_dismissed; }
  bool IsPaused(size_t pipeline) const;
  absl::Duration HoldingFor(size_t pipeline) const;
  bool HaveAllEnded() const;

 private:
  struct Lane;

  // An operator or the outlets, with the pipelines that lead there.
  struct Junction {
    Operator* target = nullptr;
    const Lane* output = nullptr;  // That `target` feeds.
    std::vector<Lane*> inputs;
    Confluence confluence;
    bool is_dismissed = false;  // Nobody wants the inputs' rows any more, nor their errors.
  };

  struct Place {
    Ticks watermark;
    uint64_t last_turn;
    size_t pipeline;

    auto operator<=>(const Place&) const = default;
  };

  using Queue = std::set<Place>;

  struct Lane {
    size_t pipeline = 0;
    Feed* feed = nullptr;
    Junction* into = nullptr;
    size_t input_number = 0;  // Within `into`.
    bool is_input = true;     // Otherwise its feed is an operator.
    bool is_paced = false;
    uint64_t last_turn = 0;
    Queue* queue = nullptr;  // Where it waits, while it may have work.
    Queue::iterator place;

    const Progress& progress() const { return into->confluence.progress(input_number); }
  };

  Junction& JunctionAt(Operator* target);
  void Enqueue(Lane& lane);
  static bool Dequeue(Lane& lane);
  std::optional<Turn> NextOf(Queue& queue);
  bool IsAhead(const Lane& lane) const;
  static bool IsHeld(const Lane& lane);

  std::vector<Lane> lanes_;
  std::deque<Junction> junctions_;  // Each after the one that its output leads to.
  Queue operators_;
  Queue live_inputs_;
  Queue finite_inputs_;
  uint64_t turn_ = 0;
  bool prefers_live_ = false;
  bool is_draining_ = false;
};

}  // namespace nes
