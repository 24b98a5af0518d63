#pragma once

#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"

#include "nes-compiler/backend/ir_builder.h"
#include "nes-compiler/codegen/kernel_data.h"
#include "nes-functions/expression_builder.h"

namespace nes {

// A SQL value in registers.
struct IrParts {
  IrValue data;     // For text, the pointer.
  IrValue size;     // Only for text.
  IrValue is_null;  // None if the value cannot be NULL.
};

// What holds a value of this type in a register. A boolean is one bit there.
IrType IrTypeOf(Type type);

// Gives SQL values their meaning in IR, within one kernel.
class KernelBuilder final : public ExpressionBuilder {
 public:
  // `arguments` are those of the kernel's function. `ir` and `data` must outlive the builder.
  KernelBuilder(IrBuilder& ir, KernelData& data, const IrValues& arguments)
      : ir_(ir), data_(data), parameters_(arguments[0]), context_(arguments[1]) {}

  IrBuilder& ir() { return ir_; }

  Value Make(Type type, IrParts parts);
  IrParts PartsOf(Value value) const { return values_[value.id]; }

  // A constant that is passed to the kernel, so that the code is the same for any value.
  Value Parameter(const Constant& constant);

  Value Literal(const Constant& constant) override;
  Value Add(Value left, Value right) override;
  Value Subtract(Value left, Value right) override;
  Value Multiply(Value left, Value right) override;
  Value Negate(Value operand) override;
  Value Divide(Value left, Value right) override;
  Value Remainder(Value left, Value right) override;
  Value Equal(Value left, Value right) override;
  Value Less(Value left, Value right) override;
  Value LessOrEqual(Value left, Value right) override;
  Value And(Value left, Value right) override;
  Value Or(Value left, Value right) override;
  Value Xor(Value left, Value right) override;
  Value Not(Value operand) override;
  Value ShiftLeft(Value bits, Value count) override;
  Value ShiftRight(Value bits, Value count) override;
  Value SizeOf(Value text) override;
  Value Select(Value condition, Value if_true, Value if_false) override;
  Value Convert(Value operand, Type type) override;
  Value IsNull(Value operand) override;
  Value WithNull(Value operand, Value is_null) override;
  Value WithoutNull(Value operand) override;
  Value Guarded(Value needed, absl::FunctionRef<Value()> emit) override;
  Value Call(const LibraryFunction& function, absl::Span<const Value> arguments) override;
  Value Call(const NativeFunction& function, absl::Span<const Value> arguments) override;
  void FailIf(Value condition, absl::string_view message, std::optional<Value> culprit) override;

 private:
  using Comparison = IrValue (IrBuilder::*)(Sign, IrValue, IrValue);

  IrValue DataOf(Value value) const { return values_[value.id].data; }
  Value Plain(Type type, IrValue data) { return Make(type, {.data = data}); }
  Value Order(Comparison compare, Value left, Value right);
  Value IsMinusOne(Value divisor);
  Value HarmlessDivisor(Value divisor);
  IrValue LoadNarrowed(Type type, IrValue word);
  void StoreWord(Value value, IrValue word);
  IrValues RunNative(const NativeFunction& function, absl::Span<const Value> arguments);
  IrValues SkipNative(Type result);

  IrBuilder& ir_;
  KernelData& data_;
  IrValue parameters_;
  IrValue context_;
  IrValue needed_;  // None means always.
  std::vector<IrParts> values_;
};

}  // namespace nes
