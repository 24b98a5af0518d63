// The grammar that both notations for patterns share.
#pragma once

#include "nes-sql/syntax/token_cursor.h"
#include "nes-sql/tree/signals.h"

namespace nes::sql {

using PatternParser = absl::StatusOr<PatternNode> (*)(TokenCursor& cursor);

// A variable, or what `parse_whole` takes in parentheses.
absl::StatusOr<PatternNode> ParseVariableOrGroup(TokenCursor& cursor, PatternParser parse_whole);

// `part [separator part]...`. A single part stands for itself.
absl::StatusOr<PatternNode> ParseChain(TokenCursor& cursor, PatternNode::Kind kind,
                                       absl::string_view separator, PatternParser parse_part);

// What follows an opening bracket: `n`, `n separator`, `n separator m` or `separator m`, and
// `closing`.
absl::StatusOr<PatternNode> ParseBounds(TokenCursor& cursor, PatternNode part,
                                        absl::string_view separator, absl::string_view closing);

// Fills the pattern and its text.
absl::Status ParsePattern(TokenCursor& cursor, PatternParser parse_whole, PatternCore& core);

// [PARTITION BY keys] [ORDER BY time [ASC]]
absl::Status ParseKeysAndTime(TokenCursor& cursor, PatternCore& core);

}  // namespace nes::sql
