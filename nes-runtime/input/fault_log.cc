#include "nes-runtime/input/fault_log.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-common/time/duration.h"

namespace nes {
namespace {

constexpr absl::Duration kImplausibleDelay = absl::Hours(24);

}  // namespace

FaultLog::FaultLog(std::string source_name, const Connector& connector, Statistics& statistics)
    : source_name_(std::move(source_name)), statistics_(statistics) {
  if (const auto type = GetConnector(Direction::kSource, connector.type); type.ok()) {
    may_skip_ = !(*type)->fixed_options.contains("on_error");
    may_have_header_ = connector.format() == "CSV" && !(*type)->fixed_options.contains("header");
  }
}

void FaultLog::Record(const BlockFaults& faults, const SourceClock::Verdict& verdict) {
  statistics_.bad_rows +=
      faults.bad_records.count + faults.without_time.count + faults.in_future.count;
  statistics_.malformed_values += faults.malformed_values.count;
  statistics_.late_rows += verdict.late_rows;
  Add(faults.bad_records, "bad record", "skipped", bad_records_);
  Add(faults.malformed_values, "malformed value", "read as NULL", malformed_values_);
  Add(faults.without_time, "row", "in no window", without_time_);
  Add(faults.in_future, "row", "from the future left out", in_future_);
  if (verdict.late_rows == 0) return;

  late_rows_ += verdict.late_rows;
  needed_delay_ = std::max(needed_delay_, verdict.needed_delay);
  statistics_.Warn(
      absl::StrCat(source_name_, " late"),
      absl::StrFormat("%s: %s came too late to count in a window. Set max_delay = "
                      "'%s' on the source to wait long enough.%s",
                      source_name_, CountOf(late_rows_, "row"),
                      DescribeDuration(absl::Ceil(needed_delay_, absl::Seconds(1))),
                      needed_delay_ > kImplausibleDelay
                          ? " If an earlier time lay in the future, set max_clock_skew instead."
                          : ""));
}

absl::Status FaultLog::FailOn(const Faults& bad_records) const {
  const uint64_t line = line_ + bad_records.line;
  const char* remedy =
      may_skip_ ? " To leave such records out, set on_error = 'skip' on the source." : "";
  if (line == 1 && may_have_header_) {
    remedy =
        " If this line is a header, declare the columns by its names, or set header = TRUE on the "
        "source.";
  }
  return InvalidInput("%s:%d: %s%s", source_name_, line, bad_records.reason, remedy);
}

absl::Status FaultLog::Locate(const absl::Status& error) const {
  return WithContext(error, absl::StrCat(source_name_, ":", line_));
}

void FaultLog::Add(const Faults& faults, const char* noun, const char* fate, Total& total) {
  if (faults.count == 0) return;
  if (total.count == 0)
    total.first = absl::StrCat("line ", line_ + faults.line, ": ", faults.reason);
  total.count += faults.count;
  statistics_.Warn(absl::StrCat(source_name_, " ", fate),
                   absl::StrFormat("%s: %s %s, first on %s", source_name_,
                                   CountOf(total.count, noun), fate, total.first));
}

}  // namespace nes
