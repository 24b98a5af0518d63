// The grammar of expressions and types.
#pragma once

#include "absl/status/statusor.h"

#include "nes-sql/syntax/token_cursor.h"
#include "nes-sql/tree/term.h"

namespace nes::sql {

absl::StatusOr<Term> ParseTerm(TokenCursor& cursor);

// A term that stops before any comparison, IN or LIKE.
absl::StatusOr<Term> ParseOperand(TokenCursor& cursor);

absl::StatusOr<Type> ParseType(TokenCursor& cursor);

}  // namespace nes::sql
