// Operators that take each key's rows in time order, as sessions and LAG do.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "nes-operators/ordered/row_merger.h"
#include "nes-operators/timed_operator.h"
#include "nes-plan/operators/signals/keyed_order.h"

namespace nes {

// Where one step of an OrderedLogic puts its rows.
struct Emitter {
  Arena& arena;
  Task::Pipeline pipeline;

  absl::Status Emit(const Batch& batch) const {
    const Arena::Scope scope(arena);
    Rows rows = Rows::Of(batch, arena);
    return batch.size == 0 ? absl::OkStatus() : pipeline(rows);
  }
};

// Calls do not overlap.
class OrderedLogic {
 public:
  virtual ~OrderedLogic() = default;

  // The next rows, of all keys, in order.
  virtual absl::Status Process(const Batch& rows, const Emitter& output) = 0;

  // For a logic that may make very many rows of few. While it has a backlog, it is only asked to
  // emit a batch of that.
  virtual bool has_backlog() const { return false; }
  virtual absl::Status WorkOff(const Emitter& /*output*/) { return absl::OkStatus(); }

  // Where the rows of a second input are to wait, if there is one. The logic releases them itself.
  // All are there that are no later than the rows of Process, or before the time of Pass.
  virtual RowMerger* second_input() { return nullptr; }

  // No row before `time` will follow.
  virtual absl::Status Pass(Ticks /*time*/, const Emitter& /*output*/) { return absl::OkStatus(); }

  // The input has run out.
  virtual absl::Status Finish(const Emitter& /*output*/) { return absl::OkStatus(); }

  // The watermark of its output, once it has all rows before `time`.
  virtual Ticks Promise(Ticks time, bool /*is_live*/) const { return time; }

  // The time that would bring out a row by passing, if there is one.
  virtual std::optional<Ticks> Due() const { return std::nullopt; }

  virtual void Save(StateWriter& writer) const = 0;

  // REQUIRES: it has had no rows.
  virtual void Restore(StateReader& reader) = 0;
};

OrderedInput OrderedBy(const plan::KeyedOrder& order, const Window& window, const Schema& schema);

// Holds rows until the watermark has passed their time, and then gives them to `logic`, by time and
// position, in one task at a time.
std::unique_ptr<Operator> MakeOrderedStage(OrderedInput input, std::unique_ptr<OrderedLogic> logic,
                                           const OperatorContext& context);

}  // namespace nes
