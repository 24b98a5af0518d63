#pragma once

#include <vector>

#include "nes-compiler/codegen/kernel_builder.h"
#include "nes-plan/emit_call.h"
#include "nes-plan/expression.h"

namespace nes {

// The values of one row, by column. Only those that are read need to be set.
using RowValues = std::vector<Value>;

Value EmitExpression(KernelBuilder& builder, const Expression& expression, const RowValues& row);

}  // namespace nes
