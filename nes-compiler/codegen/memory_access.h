// The code that moves SQL values between registers and memory.
#pragma once

#include <cstddef>

#include "nes-common/data/schema.h"
#include "nes-compiler/codegen/kernel_builder.h"

namespace nes {

// A value laid out as in a column. Neither touches a NULL mark.
Value LoadValue(KernelBuilder& builder, Type type, IrValue address);
void StoreValue(KernelBuilder& builder, Value value, IrValue address);

// The element `index` of an array whose elements have `size` bytes.
IrValue ElementAddress(IrBuilder& ir, IrValue array, IrValue index, size_t size);

// One of the columns that a kernel is given.
struct ColumnAccess {
  IrValue list;  // A parameter of the kernel, which points to ColumnData.
  size_t index;
  const Column& column;

  Value Load(KernelBuilder& builder, IrValue row) const;

  // REQUIRES: the row is not marked NULL yet.
  void Store(KernelBuilder& builder, IrValue row, Value value) const;
};

}  // namespace nes
