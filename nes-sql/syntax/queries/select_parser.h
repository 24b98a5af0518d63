// The grammar of queries.
#pragma once

#include "nes-sql/syntax/token_cursor.h"
#include "nes-sql/tree/query.h"

namespace nes::sql {

bool SeesQuery(const TokenCursor& cursor);

// With its INTO and SET.
absl::StatusOr<Query> ParseQuery(TokenCursor& cursor);

absl::StatusOr<SelectItem> ParseSelectItem(TokenCursor& cursor);

// Stops before INTO.
absl::StatusOr<Block> ParseBlock(TokenCursor& cursor);

}  // namespace nes::sql
