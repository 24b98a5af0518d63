// What nebuli says on standard error.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

#include "grpc/client.pb.h"

namespace nes {

// Adds the line feed. Safe for concurrent use.
void Tell(absl::string_view line);

void TellNotes(const google::protobuf::RepeatedPtrField<std::string>& notes);

// Tells the warnings, and returns the error if the query has failed. A summary is only for someone
// who watches, except that a stopped query always says so: its output is incomplete.
absl::Status Conclude(const proto::QueryStatus& query, bool summarizes);

// The same for a query that was asked to stop. It has ended as asked, even if it had failed.
void ConcludeStop(const proto::QueryStatus& query);

}  // namespace nes
