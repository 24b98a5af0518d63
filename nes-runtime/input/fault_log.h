#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/time/time.h"

#include "nes-plan/connector.h"
#include "nes-runtime/input/block_reader.h"
#include "nes-runtime/input/time/source_clock.h"
#include "nes-runtime/statistics.h"

namespace nes {

// Accounts for everything that one source's rows lose, so that nothing is lost silently. It sees
// the blocks in order, which is how it knows line numbers. Not safe for concurrent use.
class FaultLog {
 public:
  // `statistics` must outlive the log.
  FaultLog(std::string source_name, const Connector& connector, Statistics& statistics);

  void SkipLines(size_t count) { line_ += count; }

  // These are about the block that starts at the current line.
  void Record(const BlockFaults& faults, const SourceClock::Verdict& verdict);
  absl::Status FailOn(const Faults& bad_records) const;
  absl::Status Locate(const absl::Status& error) const;

 private:
  // One kind of fault over the whole source.
  struct Total {
    uint64_t count = 0;
    std::string first;
  };

  void Add(const Faults& faults, const char* noun, const char* fate, Total& total);

  std::string source_name_;
  Statistics& statistics_;
  bool may_have_header_ = false;
  bool may_skip_ = true;
  uint64_t line_ = 1;
  Total bad_records_;
  Total malformed_values_;
  Total without_time_;
  Total in_future_;
  uint64_t late_rows_ = 0;
  absl::Duration needed_delay_;
};

}  // namespace nes
