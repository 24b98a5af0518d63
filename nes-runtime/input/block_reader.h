#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

#include "nes-plan/plan.h"
#include "nes-runtime/input/input_format.h"
#include "nes-runtime/rows.h"

namespace nes {

// The faults of one kind in one block: how many, and the earliest in detail.
struct Faults {
  uint64_t count = 0;
  size_t offset = SIZE_MAX;
  size_t line = 0;  // Within the block, from 0.
  std::string reason;
};

struct BlockFaults {
  Faults bad_records;
  Faults malformed_values;  // Read as NULL.
  Faults without_time;      // Left out, since no window can hold them.
  Faults in_future;         // Left out by max_clock_skew.
};

// Converts one block's records as their columns are needed, and sorts out the faults.
class BlockReader {
 public:
  // All arguments must outlive the reader.
  BlockReader(const InputFormat& format, const plan::Source& source, Text bytes, Arena& arena,
              BlockFaults& faults);

  size_t size() const { return records_->size(); }
  size_t line_feeds() const { return records_->line_feeds(); }

  // For Rows::load. Deselects the records that have no valid value for a NOT NULL column.
  void Load(Rows& rows, size_t column);

  // Deselects the records whose time is NULL, outside the window's range, or after `latest`.
  // `times` has a row for each selected record. Returns the times of those that are left.
  absl::Span<const Ticks> KeepTimed(const Batch& times, const Window& window, Ticks latest,
                                    Selection& selection);

 private:
  void Note(Faults& faults, size_t offset, absl::FunctionRef<std::string()> reason) const;

  const plan::Source& source_;
  Text bytes_;
  Arena& arena_;
  BlockFaults& faults_;
  std::unique_ptr<Records> records_;
  std::vector<uint32_t> unread_;
};

}  // namespace nes
