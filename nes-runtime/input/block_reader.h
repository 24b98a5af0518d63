#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"

#include "nes-plan/operators/source.h"
#include "nes-runtime/input/faults/faults.h"
#include "nes-runtime/input/format/record_stream.h"
#include "nes-runtime/rows.h"

namespace nes {

// Converts one block's records as their columns are needed, and sorts out the faults.
class BlockReader {
 public:
  // All arguments must outlive the reader. REQUIRES: the run has a format.
  BlockReader(const RecordRun& run, const plan::Source& source, bool keeps_records, Arena& arena);

  const Records& records() const { return *records_; }

  // Good or bad.
  size_t record_count() const { return record_count_; }

  // For Rows::load. Deselects the records that are bad for want of this column's value.
  void Load(Rows& rows, size_t column);

  // Deselects the records whose time is NULL, outside the window's range, or after `latest`.
  // `times` has a row for each selected record. Returns the times of those that are left.
  absl::Span<const Ticks> KeepTimed(const Batch& times, const Window& window, Ticks latest,
                                    Selection& selection);

  // Notes the records of `timed` that are not `kept`. `times` has one for each of the former.
  void NoteLate(absl::Span<const uint32_t> timed, absl::Span<const Ticks> times, Selection kept,
                const Window& window);

  // Call last.
  BlockFaults TakeFaults();

 private:
  void Note(Faults& faults, size_t offset, absl::FunctionRef<std::string()> reason) const;
  void Locate(Faults& faults) const;

  const RecordRun& run_;
  const plan::Source& source_;

  Arena& arena_;
  BlockFaults faults_;
  std::unique_ptr<Records> records_;
  size_t record_count_ = 0;
  std::vector<uint32_t> unread_;
};

}  // namespace nes
