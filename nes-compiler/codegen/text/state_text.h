// The texts in aggregates' states. Each lives in its table's arena behind a header that gives its
// capacity, and changes in place. So memory follows the size of the state and not the number of
// rows, and a view of such a text is valid only until the table is next updated.
//
// `arena` points to that Arena, and `field` to the Text in a slot.
#pragma once

#include "nes-compiler/backend/ir_builder.h"
#include "nes-compiler/codegen/text/text_code.h"

namespace nes {

// Returns where the copy of `text` is.
IrValue EmitNewStateText(IrBuilder& ir, IrValue arena, IrText text);

void EmitReplaceStateText(IrBuilder& ir, IrValue arena, IrValue field, IrText text);

// Takes amortised constant time for each byte. `collection` is the address of a Collection.
void EmitAppendToStateText(IrBuilder& ir, IrValue arena, IrValue field, IrText text,
                           IrValue collection);

}  // namespace nes
