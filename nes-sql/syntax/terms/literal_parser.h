// The grammar of constants: 7, -1.5, 'on', TRUE, NULL, TIMESTAMP '...', INTERVAL 5 MIN, and
// upstream's INT32(7).
#pragma once

#include "absl/status/statusor.h"

#include "nes-sql/syntax/token_cursor.h"
#include "nes-sql/tree/term.h"

namespace nes::sql {

bool SeesLiteral(const TokenCursor& cursor);

// REQUIRES: SeesLiteral(cursor).
absl::StatusOr<Term> ParseLiteral(TokenCursor& cursor);

// Takes a number, a string, TRUE or FALSE if one comes next, and returns its text.
std::optional<std::string> AcceptValue(TokenCursor& cursor);

// `text` as a value of `type`. The error says what such values look like.
absl::StatusOr<Constant> ReadConstant(Type type, absl::string_view text);

}  // namespace nes::sql
