// The grammar of column lists and options.
#pragma once

#include <vector>

#include "nes-sql/syntax/token_cursor.h"
#include "nes-sql/tree/setting.h"

namespace nes::sql {

// (name type [NOT NULL], ...). With `key` it takes PRIMARY KEY too, after a column or in place of
// one.
absl::StatusOr<Schema> ParseSchema(TokenCursor& cursor, std::vector<Identifier>* key = nullptr);

// (name, ...)
absl::StatusOr<std::vector<Identifier>> ParseColumnNames(TokenCursor& cursor);

absl::StatusOr<Setting> ParseSetting(TokenCursor& cursor);

// (name = value, value AS name, ...)
absl::StatusOr<std::vector<Setting>> ParseSettings(TokenCursor& cursor);

// SET(...), if it follows.
absl::StatusOr<std::vector<Setting>> AcceptSettings(TokenCursor& cursor);

}  // namespace nes::sql
