// The grammar of SHOW and DROP. Each function begins after that keyword.
#pragma once

#include "absl/status/statusor.h"

#include "nes-sql/syntax/token_cursor.h"
#include "nes-sql/tree/statement.h"

namespace nes::sql {

// subjects [FOR source] [WHERE column = value [AND ...]] [FORMAT TEXT | JSON]
absl::StatusOr<Show> ParseShow(TokenCursor& cursor);

// subject [IF EXISTS] (target | WHERE NAME = value | WHERE ID = value)
absl::StatusOr<Drop> ParseDrop(TokenCursor& cursor);

}  // namespace nes::sql
