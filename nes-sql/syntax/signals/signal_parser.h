#pragma once

#include "nes-sql/syntax/token_cursor.h"
#include "nes-sql/tree/query.h"

namespace nes::sql {

// The grammar of RESAMPLE, DBSCAN and MODEL_INFERENCE.
bool SeesSignalRelation(const TokenCursor& cursor);

// REQUIRES: SeesSignalRelation(cursor).
absl::StatusOr<Relation> ParseSignalRelation(TokenCursor& cursor);

}  // namespace nes::sql
