// The grammar of what follows FROM.
#pragma once

#include "nes-sql/syntax/token_cursor.h"
#include "nes-sql/tree/query.h"

namespace nes::sql {

absl::StatusOr<Relation> ParseRelation(TokenCursor& cursor);

// One that is no join, unless it is in parentheses. It ends before a comma.
absl::StatusOr<Relation> ParseRelationArgument(TokenCursor& cursor);

// The same without an alias.
absl::StatusOr<Relation> ParseBareRelation(TokenCursor& cursor);

}  // namespace nes::sql
