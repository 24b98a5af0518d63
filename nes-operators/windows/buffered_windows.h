// Operators that need all rows of a window at once, as joins and sorts do.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "nes-operators/rows/row_buffer.h"
#include "nes-operators/timed_operator.h"

namespace nes {

// The output of one closed window, in parts that are small enough for a task to hold. Parts begin
// in their order, and may run in parallel.
class WindowOutput {
 public:
  virtual ~WindowOutput() = default;

  virtual size_t parts() const = 0;

  // About how many rows a part has to handle.
  virtual size_t part_weight() const = 0;

  // False while the part needs earlier ones to finish.
  virtual bool IsReady(size_t /*part*/) const { return true; }

  virtual absl::Status Emit(size_t part, Arena& arena, Task::Pipeline pipeline) = 0;
};

// Safe for concurrent use.
class WindowLogic {
 public:
  struct Side {
    Schema schema;
    size_t time_column = 0;
  };

  virtual ~WindowLogic() = default;

  virtual const std::vector<Side>& sides() const = 0;

  // May replace some rows of an open window by those of them that can still matter.
  virtual void Trim(std::shared_ptr<RowBuffer>& /*rows*/, Arena& /*arena*/) const {}

  // `rows` has the window's rows for each side, in no particular order.
  virtual std::unique_ptr<WindowOutput> Close(Period period, std::vector<RowPieces> rows,
                                              Arena& arena) const = 0;
};

// Keeps rows by slice, and hands each window that has any to `logic` once it closes. Windows are
// worked on in parallel, and come out in time order.
std::unique_ptr<Operator> MakeBufferedWindows(const Window& window, Bound promises,
                                              std::unique_ptr<const WindowLogic> logic,
                                              const OperatorContext& context);

}  // namespace nes
