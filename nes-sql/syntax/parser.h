#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "nes-sql/tree/statement.h"

namespace nes::sql {

// The statements of `script`. An error has a Location.
absl::StatusOr<std::vector<Statement>> Parse(absl::string_view script);

}  // namespace nes::sql
