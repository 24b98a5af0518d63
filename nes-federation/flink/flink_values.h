// Our names, types and expressions in Flink's SQL. Errors say what Flink cannot do as we would.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

#include "nes-common/data/schema.h"
#include "nes-plan/expression.h"

namespace nes::flink {

// One for each column, none twice, and none like those of Flink or of the job's own columns. A name
// with other characters than letters, digits and _ is replaced.
std::vector<std::string> NameColumns(const Schema& schema);

// The same in backticks.
std::vector<std::string> QuoteColumns(const Schema& schema);

std::string QuoteText(absl::string_view text);

// Integers and times are all BIGINT, so that microseconds and unsigned values come back whole.
absl::StatusOr<std::string> TranslateType(Type type);

// `columns` has the SQL for each that it may read.
absl::StatusOr<std::string> Translate(const Expression& expression,
                                      absl::Span<const std::string> columns);

}  // namespace nes::flink
