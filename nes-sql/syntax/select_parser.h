// The grammar of SELECT and UNION.
#pragma once

#include "absl/status/statusor.h"

#include "nes-sql/syntax/token_cursor.h"
#include "nes-sql/tree/query.h"

namespace nes::sql {

// Stops before INTO.
absl::StatusOr<Selects> ParseSelects(TokenCursor& cursor);

bool SeesQuery(const TokenCursor& cursor);

// With its INTO and SET.
absl::StatusOr<Query> ParseQuery(TokenCursor& cursor);

}  // namespace nes::sql
