#include "nes-runtime/input/faults/fault_log.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "nes-common/conversion/utf8.h"
#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-common/time/duration.h"

namespace nes {
namespace {

constexpr absl::Duration kImplausibleDelay = absl::Hours(24);

std::string ToJson(const std::string& source, uint64_t line, const char* kind, const Fault& fault) {
  std::string json = R"({"source":)";
  AppendJsonString(source, json);
  absl::StrAppend(&json, R"(,"line":)", line, R"(,"kind":")", kind, R"(","reason":)");
  AppendJsonString(fault.reason, json);
  json += R"(,"record":)";
  AppendJsonString(fault.record, json);
  return json + "}\n";
}

}  // namespace

FaultLog::FaultLog(std::string source_name, const Connector& connector,
                   std::shared_ptr<RejectFile> rejects, Statistics& statistics)
    : source_name_(std::move(source_name)), rejects_(std::move(rejects)), statistics_(statistics) {
  if (const auto type = GetConnector(Direction::kSource, connector.type); type.ok()) {
    may_skip_ = !(*type)->fixed_options.contains("on_error");
    may_have_header_ = connector.format() == "CSV" && !(*type)->fixed_options.contains("header");
  }
}

void FaultLog::Start() {
  if (rejects_ != nullptr) started_ = rejects_->Start();
}

void FaultLog::Warn(const std::string& subject, const std::string& warning) {
  if (!warned_.insert(subject).second) return;
  statistics_.Warn(absl::StrCat(source_name_, " ", subject),
                   absl::StrCat(source_name_, ": ", warning));
}

absl::Status FaultLog::Record(const BlockFaults& faults, const SourceClock::Verdict& verdict) {
  statistics_.bad_rows +=
      faults.bad_records.count + faults.without_time.count + faults.in_future.count;
  statistics_.malformed_values += faults.malformed_values.count;
  statistics_.late_rows += verdict.late_rows;
  Add(faults.bad_records, "bad record", "skipped", bad_records_);
  Add(faults.malformed_values, "malformed value", "read as NULL", malformed_values_);
  Add(faults.without_time, "row", "in no window", without_time_);
  Add(faults.in_future, "row", "from the future left out", in_future_);
  if (verdict.late_rows > 0) AddLate(verdict);
  return Reject(faults);
}

absl::Status FaultLog::Reject(const BlockFaults& faults) {
  if (rejects_ == nullptr) return absl::OkStatus();
  NES_RETURN_IF_ERROR(started_);
  std::multimap<size_t, std::string> lines;
  const auto add = [&](const Faults& list, const char* kind) {
    for (const Fault& fault : list.first) {
      lines.emplace(fault.offset, ToJson(source_name_, line_ + fault.line, kind, fault));
    }
  };
  add(faults.bad_records, "bad");
  add(faults.without_time, "bad");
  add(faults.in_future, "future");
  add(faults.late, "late");
  std::string text;
  for (const auto& [offset, line] : lines) text += line;
  NES_RETURN_IF_ERROR(rejects_->Write(text));
  if (rejects_->is_full()) {
    Warn("rejects",
         absl::StrCat(rejects_->name(),
                      " is full, so further records are only counted. Raise rejects_size."));
  }
  return absl::OkStatus();
}

void FaultLog::AddLate(const SourceClock::Verdict& verdict) {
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

absl::Status FaultLog::FailOn(const Faults& bad_records) {
  const Fault& fault = bad_records.first.front();
  ++statistics_.bad_rows;
  Reject({.bad_records = {.first = {fault}}}).IgnoreError();
  const uint64_t line = line_ + fault.line;
  const char* remedy =
      may_skip_ ? " To leave such records out, set on_error = 'skip' on the source." : "";
  if (line == 1 && may_have_header_) {
    remedy =
        " If this line is a header, declare the columns by its names, or set header = TRUE on the "
        "source. If it is a title, set skip_rows = 1.";
  }
  return InvalidInput("%s:%d: %s%s", source_name_, line, fault.reason, remedy);
}

absl::Status FaultLog::Locate(const absl::Status& error) const {
  return WithContext(error, absl::StrCat(source_name_, ":", line_));
}

void FaultLog::Add(const Faults& faults, const char* noun, const char* fate, Total& total) {
  if (faults.count == 0) return;
  for (const Fault& fault : faults.first) {
    if (total.first.size() == Faults::kReported) break;
    total.first.push_back(absl::StrCat(line_ + fault.line, ": ", fault.reason));
  }
  total.count += faults.count;
  statistics_.Warn(
      absl::StrCat(source_name_, " ", fate),
      absl::StrFormat("%s: %s %s, first on line %s", source_name_, CountOf(total.count, noun), fate,
                      absl::StrJoin(total.first, "\n  Line ")));
}

}  // namespace nes
