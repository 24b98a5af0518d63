// Conversions to and from JSON and arrays. They go by way of JSON, and keep each value as it
// prints.
#pragma once

#include "nes-functions/text/casting.h"

namespace nes {

// A text is read as JSON. REQUIRES: `type` is not VARSIZED.
Value EmitNestedCast(ExpressionBuilder& builder, Value value, Type type, OnBadText on_bad_text);

// A text becomes a JSON string.
Value EmitToJson(ExpressionBuilder& builder, Value value);

}  // namespace nes
