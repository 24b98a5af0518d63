// The grammar of what follows WINDOW.
#pragma once

#include "nes-sql/syntax/token_cursor.h"
#include "nes-sql/tree/query.h"

namespace nes::sql {

absl::StatusOr<WindowClause> ParseWindow(TokenCursor& cursor);

}  // namespace nes::sql
