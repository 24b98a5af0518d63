// The grammar of what follows FROM.
#pragma once

#include "nes-sql/syntax/token_cursor.h"
#include "nes-sql/tree/query.h"

namespace nes::sql {

absl::StatusOr<Relation> ParseRelation(TokenCursor& cursor);

}  // namespace nes::sql
