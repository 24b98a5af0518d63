// From JSON text to a value of a JSON or array type.
#pragma once

#include "nes-common/data/arena.h"
#include "nes-common/data/text.h"
#include "nes-common/data/type.h"

namespace nes {

// Reads `text`, which may have blanks around it, and puts the value in `arena`. False if it is
// malformed, or an element does not fit exactly: "3" and 3.0 serve for 3, but 3.5 does not. An
// element that is null becomes NULL. A lone null is a JSON value, but no array.
// REQUIRES: `type` is JSON or an array.
bool ParseNested(Type type, Text text, Arena& arena, Text& value);

}  // namespace nes
