#pragma once

#include "nes-sql/syntax/token_cursor.h"
#include "nes-sql/tree/query.h"

namespace nes::sql {

// Whether `, UNNEST(` or `CROSS JOIN UNNEST(` comes next.
bool SeesUnnest(const TokenCursor& cursor);

// `rows` is the relation before it. REQUIRES: SeesUnnest(cursor).
absl::StatusOr<Relation> ParseUnnest(TokenCursor& cursor, Relation rows);

}  // namespace nes::sql
