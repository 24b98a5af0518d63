// The code that is generated for text. Equality is inline; ordering and copying call plain C++.
#pragma once

#include "nes-compiler/backend/ir_builder.h"

namespace nes {

struct IrText {
  IrValue data;
  IrValue size;
};

IrValue EmitTextEqual(IrBuilder& ir, IrText left, IrText right);

// A 64-bit integer that is negative, zero or positive, as memcmp's result is.
IrValue EmitTextOrder(IrBuilder& ir, IrText left, IrText right);

// Copies the bytes into the Arena that `arena` points to, and returns where they are.
IrValue EmitTextCopy(IrBuilder& ir, IrValue arena, IrText text);

}  // namespace nes
