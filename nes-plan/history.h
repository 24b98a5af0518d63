// A named stream as plans have it: one query writes to the stream's history, and others read that.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "nes-plan/connector.h"
#include "nes-plan/plan.h"

namespace nes {

// The source and the sink. Only CREATE STREAM makes them.
inline constexpr const char* kHistoryConnector = "History";
inline constexpr const char* kHistoryFormat = "Batches";

inline constexpr const char* kHistoryName = "stream";
inline constexpr const char* kHistoryId = "id";  // Tells it from others that have had its name.
inline constexpr const char* kHistoryAge = "history";
inline constexpr const char* kHistorySize = "history_size";
inline constexpr const char* kHistorySince = "since";

inline bool IsStream(const Connector& connector) { return connector.type == kHistoryConnector; }

// Of the history that this very operator reads or writes. Empty for any other.
std::string HistoryIdOf(const Plan& step);

// What CREATE STREAM takes beside the options of a query.
std::vector<OptionDeclaration> StreamOptions();

// That of a query that reads one.
OptionDeclaration HistorySinceOption();

// The time that a value of that option stands for.
absl::StatusOr<absl::Time> ResolveSince(absl::string_view since, absl::Time now);

Declaration DeclareHistory(Direction direction);

}  // namespace nes
