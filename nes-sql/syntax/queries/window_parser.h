// The grammar of what follows WINDOW.
#pragma once

#include "nes-sql/syntax/token_cursor.h"
#include "nes-sql/tree/query.h"

namespace nes::sql {

absl::StatusOr<WindowClause> ParseWindow(TokenCursor& cursor);

// 10 SEC, INTERVAL 10 SEC, INTERVAL '10' SEC, '10 SEC' or 10 ROWS.
absl::StatusOr<Length> ParseLength(TokenCursor& cursor);

}  // namespace nes::sql
