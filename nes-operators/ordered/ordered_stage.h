// Operators that take each key's rows in time order, as sessions and LAG do.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "nes-operators/timed_operator.h"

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

struct OrderedInput {
  Window window;  // Instants.
  Schema schema;
  size_t time_column = 0;
  size_t position_column = 0;
};

// Holds rows until the watermark has passed their time, and then gives them to `logic`, by time and
// position. Batches are sorted in parallel as they come, and merged by one task at a time.
std::unique_ptr<Operator> MakeOrderedStage(OrderedInput input, std::unique_ptr<OrderedLogic> logic,
                                           const OperatorContext& context);

}  // namespace nes
