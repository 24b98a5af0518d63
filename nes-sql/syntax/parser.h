#pragma once

#include <cstddef>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "nes-sql/tree/statement.h"

namespace nes::sql {

// The statements of `script`, from byte `begin` on. An error has a Location.
absl::StatusOr<std::vector<Statement>> Parse(absl::string_view script, size_t begin = 0);

}  // namespace nes::sql
