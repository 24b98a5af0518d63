// The grammar of SELECT and UNION.
#pragma once

#include "absl/status/statusor.h"

#include "nes-sql/syntax/token_cursor.h"
#include "nes-sql/syntax/tree.h"

namespace nes::sql {

// Stops before INTO.
absl::StatusOr<Selects> ParseSelects(TokenCursor& cursor);

}  // namespace nes::sql
