#pragma once

#include "nes-sql/syntax/token_cursor.h"
#include "nes-sql/tree/query.h"

namespace nes::sql {

// REQUIRES: MATCH_RECOGNIZE comes next.
absl::StatusOr<Relation> ParseRecognize(TokenCursor& cursor, Relation rows);

}  // namespace nes::sql
