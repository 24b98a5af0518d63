#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"

#include "nes-plan/connector.h"
#include "nes-runtime/input/faults/faults.h"
#include "nes-runtime/input/faults/reject_file.h"
#include "nes-runtime/input/time/source_clock.h"
#include "nes-runtime/statistics.h"

namespace nes {

// Accounts for everything that one source's rows lose, so that nothing is lost silently. It sees
// the blocks in order, which is how it knows line numbers. Not safe for concurrent use.
class FaultLog {
 public:
  // `statistics` must outlive the log. `rejects` may be null.
  FaultLog(std::string source_name, const Connector& connector, std::shared_ptr<RejectFile> rejects,
           Statistics& statistics);

  // Whether blocks should keep each fault, with its record. Safe to call from any thread.
  bool wants_records() const { return rejects_ != nullptr && !rejects_->is_full(); }

  // Empties the file of rejects.
  void Start();

  const std::shared_ptr<RejectFile>& rejects() const { return rejects_; }
  uint64_t lines_so_far() const { return line_ - 1; }
  void SkipLines(size_t count) { line_ += count; }
  void RestartLines() { line_ = 1; }

  // Of the warnings with one `subject`, the first is kept.
  void Warn(const std::string& subject, const std::string& warning);

  // These are about the block that starts at the current line.
  absl::Status Record(const BlockFaults& faults, const SourceClock::Verdict& verdict);
  absl::Status FailOn(const Faults& bad_records);
  absl::Status Locate(const absl::Status& error) const;

 private:
  // One kind of fault over the whole source.
  struct Total {
    uint64_t count = 0;
    std::vector<std::string> first;
  };

  void Add(const Faults& faults, const char* noun, const char* fate, Total& total);
  void AddLate(const SourceClock::Verdict& verdict);
  absl::Status Reject(const BlockFaults& faults);

  const std::string source_name_;
  const std::shared_ptr<RejectFile> rejects_;
  Statistics& statistics_;
  bool may_have_header_ = false;
  bool may_skip_ = true;
  absl::Status started_;
  uint64_t line_ = 1;
  std::set<std::string> warned_;
  Total bad_records_;
  Total malformed_values_;
  Total without_time_;
  Total in_future_;
  uint64_t late_rows_ = 0;
  absl::Duration needed_delay_;
};

}  // namespace nes
