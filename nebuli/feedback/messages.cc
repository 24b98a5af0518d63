#include "nebuli/feedback/messages.h"

#include <unistd.h>

#include "absl/strings/str_cat.h"

#include "nes-common/file/file_descriptor.h"
#include "nes-common/program/transient_line.h"
#include "nes-common/suggestion.h"

namespace nes {

void Tell(absl::string_view line) {
  const std::string text = absl::StrCat(line, "\n");
  const TransientLine::Pause pause(STDERR_FILENO, text);
  WriteAll(STDERR_FILENO, text, "standard error").IgnoreError();  // There is nowhere to report it.
}

void TellNotes(const google::protobuf::RepeatedPtrField<std::string>& notes) {
  for (const std::string& note : notes) Tell("note: " + note);
}

absl::Status Conclude(const proto::QueryStatus& query, bool summarizes) {
  for (const std::string& warning : query.warnings()) Tell("warning: " + warning);
  if (query.state() == "failed") {
    return absl::UnknownError(absl::StrCat(query.name(), " failed. ", query.error()));
  }
  if (summarizes || query.state() == "stopped") {
    Tell(absl::StrCat(query.name(), " ", query.state(), ": ", CountOf(query.rows_in(), "row"),
                      " in, ", query.rows_out(), " out."));
  }
  return absl::OkStatus();
}

void ConcludeStop(const proto::QueryStatus& query) {
  const absl::Status outcome = Conclude(query, /*summarizes=*/true);
  if (!outcome.ok()) Tell(outcome.message());
}

}  // namespace nes
