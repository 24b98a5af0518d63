#include "nes-compiler/codegen/text/text_code.h"

#include <cstdint>

#include "absl/strings/string_view.h"

#include "nes-common/data/arena.h"

namespace nes {
namespace {

int64_t CompareTexts(const char* left, uint64_t left_size, const char* right, uint64_t right_size) {
  return absl::string_view(left, left_size).compare({right, right_size});
}

const char* CopyText(Arena* arena, const char* data, uint64_t size) {
  return arena->Copy(Text{data, size}).data;
}

// Whether the first `size` bytes agree, up to eight. It reads into the padding that follows a text.
IrValue StartsAgree(IrBuilder& ir, IrValue left, IrValue right, IrValue size) {
  const IrValue difference = ir.Xor(ir.Load(IrType::kInt64, left), ir.Load(IrType::kInt64, right));
  const IrValue bits = ir.Multiply(ir.And(size, ir.Int64(7)), ir.Int64(8));
  const IrValue short_mask = ir.Subtract(ir.ShiftLeft(ir.Int64(1), bits), ir.Int64(1));
  const IrValue mask =
      ir.Select(ir.Less(Sign::kUnsigned, size, ir.Int64(8)), short_mask, ir.Int64(UINT64_MAX));
  return ir.Equal(ir.And(difference, mask), ir.Int64(0));
}

// Whether all bytes after the first eight agree. The last word may overlap the one before it.
// REQUIRES: there are more than eight.
IrValue RestsAgree(IrBuilder& ir, IrValue left, IrValue right, IrValue size) {
  const IrValue last = ir.Subtract(size, ir.Int64(8));
  return ir.Repeat(ir.Int64(8), [&](IrValue wanted) {
    const IrValue has_more = ir.Less(Sign::kUnsigned, wanted, last);
    const IrValue offset = ir.Select(has_more, wanted, last);
    const IrValue agree = ir.Equal(ir.Load(IrType::kInt64, ir.Offset(left, offset)),
                                   ir.Load(IrType::kInt64, ir.Offset(right, offset)));
    return IrValues{ir.And(has_more, agree), ir.Add(wanted, ir.Int64(8)), agree};
  })[1];
}

}  // namespace

IrValue EmitTextEqual(IrBuilder& ir, IrText left, IrText right) {
  // The size of the right side is used, because that is usually a literal's and the same each time.
  const IrValue may_be_equal =
      ir.And(ir.Equal(left.size, right.size), StartsAgree(ir, left.data, right.data, right.size));
  // As one number, so that LLVM cannot split the test into two branches, the first unpredictable.
  const IrValue size_to_compare =
      ir.Multiply(right.size, ir.Convert(Sign::kUnsigned, may_be_equal, IrType::kInt64));
  return ir.If(
      ir.Less(Sign::kUnsigned, ir.Int64(8), size_to_compare),
      [&] { return IrValues{RestsAgree(ir, left.data, right.data, right.size)}; },
      [&] { return IrValues{may_be_equal}; })[0];
}

IrValue EmitTextOrder(IrBuilder& ir, IrText left, IrText right) {
  return ir.Call("nes_compare_texts", reinterpret_cast<void*>(CompareTexts), IrType::kInt64,
                 {left.data, left.size, right.data, right.size});
}

IrValue EmitTextCopy(IrBuilder& ir, IrValue arena, IrText text) {
  return ir.Call("nes_copy_text", reinterpret_cast<void*>(CopyText), IrType::kPointer,
                 {arena, text.data, text.size});
}

}  // namespace nes
