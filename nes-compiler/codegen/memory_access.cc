#include "nes-compiler/codegen/memory_access.h"

#include "nes-common/data/batch.h"

namespace nes {
namespace {

IrValue LoadMember(IrBuilder& ir, const ColumnAccess& access, size_t member_offset) {
  return ir.Hoisted([&] {
    const size_t offset = (access.index * sizeof(ColumnData)) + member_offset;
    return ir.Load(IrType::kPointer, ir.Offset(access.list, offset));
  });
}

IrValue ValueAddress(IrBuilder& ir, const ColumnAccess& access, IrValue row) {
  const IrValue values = LoadMember(ir, access, offsetof(ColumnData, values));
  return ElementAddress(ir, values, row, WidthOf(access.column.type));
}

struct ValidityBit {
  IrValue address;   // Of its byte.
  IrValue position;  // Within that, as a byte.
};

ValidityBit FindValidityBit(IrBuilder& ir, const ColumnAccess& access, IrValue row) {
  const IrValue bitmap = LoadMember(ir, access, offsetof(ColumnData, validity));
  return {.address = ir.Offset(bitmap, ir.ShiftRight(row, ir.Int64(3))),
          .position = ir.Convert(Sign::kUnsigned, ir.And(row, ir.Int64(7)), IrType::kInt8)};
}

}  // namespace

Value LoadValue(KernelBuilder& builder, Type type, IrValue address) {
  IrBuilder& ir = builder.ir();
  if (IrTypeOf(type) == IrType::kBit) {
    const IrValue is_zero = ir.Equal(ir.Load(IrType::kInt8, address), ir.Integer(IrType::kInt8, 0));
    return builder.Make(type, {.data = ir.Not(is_zero)});
  }
  IrParts parts{.data = ir.Load(IrTypeOf(type), address)};
  if (IsStoredAsText(type)) {
    parts.size = ir.Load(IrType::kInt64, ir.Offset(address, offsetof(Text, size)));
  }
  return builder.Make(type, parts);
}

void StoreValue(KernelBuilder& builder, Value value, IrValue address) {
  IrBuilder& ir = builder.ir();
  const IrParts parts = builder.PartsOf(value);
  const bool is_bit = IrTypeOf(value.type) == IrType::kBit;
  ir.Store(is_bit ? ir.Convert(Sign::kUnsigned, parts.data, IrType::kInt8) : parts.data, address);
  if (parts.size) ir.Store(parts.size, ir.Offset(address, offsetof(Text, size)));
}

IrValue ElementAddress(IrBuilder& ir, IrValue array, IrValue index, size_t size) {
  return ir.Offset(array, ir.Multiply(index, ir.Int64(size)));
}

Value ColumnAccess::Load(KernelBuilder& builder, IrValue row) const {
  IrBuilder& ir = builder.ir();
  const Value value = LoadValue(builder, column.type, ValueAddress(ir, *this, row));
  if (!column.nullable) return value;
  const ValidityBit bit = FindValidityBit(ir, *this, row);
  const IrValue shifted = ir.ShiftRight(ir.Load(IrType::kInt8, bit.address), bit.position);
  const IrValue is_null = ir.Not(ir.Convert(Sign::kUnsigned, shifted, IrType::kBit));
  return builder.WithNull(value, builder.Make(Type::kBoolean, {.data = is_null}));
}

void ColumnAccess::Store(KernelBuilder& builder, IrValue row, Value value) const {
  IrBuilder& ir = builder.ir();
  StoreValue(builder, value, ValueAddress(ir, *this, row));
  const IrValue is_null = builder.PartsOf(value).is_null;
  if (!column.nullable || !is_null) return;
  const ValidityBit bit = FindValidityBit(ir, *this, row);
  const IrValue cleared =
      ir.ShiftLeft(ir.Convert(Sign::kUnsigned, is_null, IrType::kInt8), bit.position);
  ir.Store(ir.Xor(ir.Load(IrType::kInt8, bit.address), cleared), bit.address);
}

}  // namespace nes
