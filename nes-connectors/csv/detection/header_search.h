// Which row is the header, when no schema says what the columns are called.
#pragma once

#include <cstddef>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-connectors/csv/detection/opening.h"

namespace nes {

bool IsTyped(ValueKind kind);

// A row of names above values. Where all is text, the first row, unless it resembles the others.
// Null if there is none; fails if two rows could be it. REQUIRES: each row has `fields` cells or
// more.
absl::StatusOr<const Row*> FindHeader(const Opening& opening, const std::vector<const Row*>& rows,
                                      size_t fields);

}  // namespace nes
