// The grammar of NAME(...), including the calls that have keywords between their arguments.
#pragma once

#include "absl/status/statusor.h"

#include "nes-sql/syntax/token_cursor.h"
#include "nes-sql/tree/term.h"

namespace nes::sql {

bool SeesCall(const TokenCursor& cursor);

// REQUIRES: SeesCall(cursor).
absl::StatusOr<Term> ParseCall(TokenCursor& cursor);

}  // namespace nes::sql
