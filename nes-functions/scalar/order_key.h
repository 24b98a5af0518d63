#pragma once

#include "nes-functions/expression_builder.h"

namespace nes {

// A text that sorts as `parts` do, one after the other. Each is an INT64, a UINT64 or such a key.
Value EmitOrderKey(ExpressionBuilder& builder, absl::Span<const Value> parts);

}  // namespace nes
