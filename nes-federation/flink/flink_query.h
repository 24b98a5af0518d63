// The SQL of a job.
//
// Flink reads a folder's files in no certain order, and shows nobody its watermark. So its time
// moves only with a marker, a row that ends each file of input. That passes through the window as a
// group of its own, and comes out with the window's end in `nes_closed`, in the same file as the
// results that it has set off. Only then does the next file of input follow.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-plan/plan.h"

namespace nes::flink {

// Before an input's own columns.
inline constexpr const char* kMarkerColumn = "nes_marker";
inline constexpr const char* kMillisecondsColumn = "nes_millis";

// Each table is a folder of that name.
inline constexpr const char* kResultTable = "results";
std::string InputTable(size_t input);

// See EngineWrapper::translate.
absl::StatusOr<std::string> WriteInsert(const Plan& top);

// The statements that come before that. `folder` is the job's, as Flink sees it.
absl::StatusOr<std::vector<std::string>> WriteTables(const Plan& delegate,
                                                     const std::string& folder);

// As KEY=VALUE. They make all of the above hold, whatever the cluster's own are.
std::vector<std::string> JobSettings(const std::string& job_name);

}  // namespace nes::flink
