// The grammar of CREATE TABLE and INSERT.
#pragma once

#include "nes-sql/syntax/token_cursor.h"
#include "nes-sql/tree/statement.h"

namespace nes::sql {

// After CREATE TABLE [IF NOT EXISTS]: name [(columns)] [TYPE type] [SET(...)]
absl::StatusOr<CreateTable> ParseTable(TokenCursor& cursor, IfExists if_exists);

// After INSERT: INTO name [(columns)] VALUES (value, ...), ...
absl::StatusOr<Insert> ParseInsert(TokenCursor& cursor);

}  // namespace nes::sql
