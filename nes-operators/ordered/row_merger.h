#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "absl/functional/function_ref.h"

#include "nes-common/time/window.h"
#include "nes-operators/rows/row_buffer.h"
#include "nes-operators/rows/row_order.h"
#include "nes-operators/saved_state.h"

namespace nes {

struct OrderedInput {
  Window window;  // Instants.
  Schema schema;
  size_t time_column = 0;
  size_t position_column = 0;
  bool keeps_late_rows = false;  // They then come next, out of order.
};

// Holds one input's rows, and gives them out by time and position. Batches are sorted in parallel
// as they come, and merged as they leave. Add and Seal may overlap any call; the others must not
// overlap each other.
class RowMerger {
 public:
  // Gets the batch, sorted, and how many of its first rows are late.
  using OnLate = absl::FunctionRef<void(const Batch& rows, size_t count)>;

  explicit RowMerger(OrderedInput input);
  ~RowMerger();

  const Schema& schema() const { return input_.schema; }

  // Returns how many rows it has left out since they have no time.
  size_t Add(const Batch& batch, Arena& arena, OnLate on_late);

  // From now on, earlier rows are late.
  void Seal(Ticks time);

  // Lets the calls below see what has been added so far.
  void Collect();

  // Of the next row, or kEndOfTime.
  Ticks NextTime() const;

  // The next rows before `time`, as many as make a batch. Valid until the next call.
  const Batch& Release(Ticks time);

  // As a list of batches.
  void Save(StateWriter& writer) const;

 private:
  struct SortedRun;
  using SortedRuns = std::vector<std::unique_ptr<SortedRun>>;

  Selection SelectTimed(const Batch& batch, Arena& arena) const;
  Ticks TimeOf(const SortedRun& run, size_t row) const;
  auto HeapOrder() const;
  void ReleaseFromFirstRun(Ticks time);

  const OrderedInput input_;
  const RowOrder order_;

  std::mutex arrivals_mutex_;
  SortedRuns arrivals_;
  Ticks sealed_until_ = kStartOfTime;

  SortedRuns heap_;
  RowBuffer released_;
};

}  // namespace nes
