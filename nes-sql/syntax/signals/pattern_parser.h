#pragma once

#include "nes-sql/syntax/token_cursor.h"
#include "nes-sql/tree/query.h"

namespace nes::sql {

// The grammar of the pattern language, as `SELECT * FROM` the pattern's matches.
// REQUIRES: PATTERN comes next.
absl::StatusOr<Select> ParsePatternQuery(TokenCursor& cursor);

}  // namespace nes::sql
