#include "nes-connectors/file/output/record_ends.h"

#include "nes-connectors/text/delimiters.h"
#include "nes-connectors/text/output_style.h"

namespace nes {

RecordEnds::RecordEnds(const Options& options) : terminator_(TerminatorOf(options).back()) {
  const std::string& format = options.GetText("format");
  if (format == "JSON" && terminator_ == '\n') rule_ = Rule::kAtTerminator;
  if (format == "CSV" && !IsUpstreamStyle(options)) rule_ = Rule::kAtTerminatorOutsideQuotes;
}

size_t RecordEnds::MeasureFirst(absl::string_view records) const {
  if (rule_ == Rule::kUnknown) return records.size();
  bool is_quoted = false;
  for (size_t index = 0; index < records.size(); ++index) {
    if (records[index] == terminator_ && !is_quoted) return index + 1;
    if (records[index] == '"' && rule_ == Rule::kAtTerminatorOutsideQuotes) is_quoted = !is_quoted;
  }
  return records.size();
}

size_t RecordEnds::MeasureFitting(absl::string_view records, size_t room) const {
  if (records.size() <= room) return records.size();
  size_t fitting = 0;
  for (size_t end = MeasureFirst(records); end <= room; end += MeasureFirst(records.substr(end))) {
    fitting = end;
  }
  return fitting;
}

}  // namespace nes
