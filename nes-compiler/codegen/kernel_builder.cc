#include "nes-compiler/codegen/kernel_builder.h"

#include <cstddef>
#include <utility>

#include "nes-common/status.h"
#include "nes-compiler/codegen/text/text_code.h"
#include "nes-functions/type_rules.h"

namespace nes {
namespace {

Sign SignOf(Type type) { return IsStoredSigned(type) ? Sign::kSigned : Sign::kUnsigned; }

// What the first half of a KernelWord holds for a value of this type.
IrType WordTypeOf(Type type) {
  if (IsStoredAsText(type)) return IrType::kPointer;
  return IsFloat(type) ? IrType::kFloat64 : IrType::kInt64;
}

// Returns whether the result is NULL.
uint64_t RunNativeFunction(KernelContext* context, const NativeFunction* function) {
  NativeCall& call = context->call;
  call.ClearResult(function->result);
  if (context->failure != 0) return 0;
  function->run(call);
  if (!call.status.ok()) context->failure = KernelContext::kNativeFailure;
  return call.is_null ? 1 : 0;
}

IrText AsText(IrParts parts) { return {.data = parts.data, .size = parts.size}; }

}  // namespace

IrType IrTypeOf(Type type) {
  if (type == Type::kNull || type == Type::kBoolean) return IrType::kBit;
  if (IsStoredAsText(type)) return IrType::kPointer;
  if (type == Type::kFloat32) return IrType::kFloat32;
  if (type == Type::kFloat64) return IrType::kFloat64;
  switch (WidthOf(type)) {
    case 1:
      return IrType::kInt8;
    case 2:
      return IrType::kInt16;
    case 4:
      return IrType::kInt32;
    default:
      return IrType::kInt64;
  }
}

Value KernelBuilder::Make(Type type, IrParts parts) {
  values_.push_back(parts);
  return {.id = static_cast<uint32_t>(values_.size() - 1), .type = type};
}

Value KernelBuilder::WithoutNull(Value operand) {
  return Make(operand.type, {.data = DataOf(operand), .size = PartsOf(operand).size});
}

Value KernelBuilder::Parameter(const Constant& constant) {
  const Type type = constant.type;
  const size_t offset = data_.AddParameter(constant) * sizeof(KernelWord);
  IrParts parts;
  parts.data = ir_.Hoisted([&] { return LoadNarrowed(type, ir_.Offset(parameters_, offset)); });
  if (IsStoredAsText(type)) {
    parts.size = ir_.Hoisted([&] {
      return ir_.Load(IrType::kInt64, ir_.Offset(parameters_, offset + offsetof(Text, size)));
    });
  }
  if (constant.is_null) parts.is_null = ir_.Integer(IrType::kBit, 1);
  return Make(type, parts);
}

Value KernelBuilder::Guarded(Value needed, absl::FunctionRef<Value()> emit) {
  const IrValue outer = needed_;
  needed_ = outer ? ir_.And(outer, DataOf(needed)) : DataOf(needed);
  const Value result = emit();
  needed_ = outer;
  return result;
}

Value KernelBuilder::Literal(const Constant& constant) {
  const Type type = constant.type;
  if (IsStoredAsText(type)) return Parameter(constant);
  IrParts parts{.data = IsFloat(type) ? ir_.Float(IrTypeOf(type), constant.AsDouble())
                                      : ir_.Integer(IrTypeOf(type), constant.bits)};
  if (constant.is_null) parts.is_null = ir_.Integer(IrType::kBit, 1);
  return Make(type, parts);
}

Value KernelBuilder::Add(Value left, Value right) {
  return Plain(left.type, ir_.Add(DataOf(left), DataOf(right)));
}

Value KernelBuilder::Subtract(Value left, Value right) {
  return Plain(left.type, ir_.Subtract(DataOf(left), DataOf(right)));
}

Value KernelBuilder::Multiply(Value left, Value right) {
  return Plain(left.type, ir_.Multiply(DataOf(left), DataOf(right)));
}

Value KernelBuilder::Negate(Value operand) {
  if (IsFloat(operand.type)) return Plain(operand.type, ir_.NegateFloat(DataOf(operand)));
  return Subtract(Number(operand.type, 0), operand);
}

Value KernelBuilder::IsMinusOne(Value divisor) {
  if (!IsStoredSigned(divisor.type)) return Boolean(false);
  return Equal(divisor, Number(divisor.type, -1));
}

// The CPU traps on a zero divisor, and on the least integer divided by -1.
Value KernelBuilder::HarmlessDivisor(Value divisor) {
  if (IsFloat(divisor.type)) return divisor;
  const Value may_trap = Or(Equal(divisor, Number(divisor.type, 0)), IsMinusOne(divisor));
  return Select(may_trap, Number(divisor.type, 1), divisor);
}

Value KernelBuilder::Divide(Value left, Value right) {
  const Value quotient =
      Plain(left.type, ir_.Divide(SignOf(left.type), DataOf(left), DataOf(HarmlessDivisor(right))));
  return Select(IsMinusOne(right), Negate(quotient), quotient);
}

Value KernelBuilder::Remainder(Value left, Value right) {
  return Plain(left.type,
               ir_.Remainder(SignOf(left.type), DataOf(left), DataOf(HarmlessDivisor(right))));
}

Value KernelBuilder::Equal(Value left, Value right) {
  if (IsStoredAsText(left.type)) {
    return Plain(Type::kBoolean, EmitTextEqual(ir_, AsText(PartsOf(left)), AsText(PartsOf(right))));
  }
  return Plain(Type::kBoolean, ir_.Equal(DataOf(left), DataOf(right)));
}

Value KernelBuilder::Order(Comparison compare, Value left, Value right) {
  if (!IsStoredAsText(left.type)) {
    return Plain(Type::kBoolean, (ir_.*compare)(SignOf(left.type), DataOf(left), DataOf(right)));
  }
  const IrValue order = EmitTextOrder(ir_, AsText(PartsOf(left)), AsText(PartsOf(right)));
  return Plain(Type::kBoolean, (ir_.*compare)(Sign::kSigned, order, ir_.Int64(0)));
}

Value KernelBuilder::Less(Value left, Value right) { return Order(&IrBuilder::Less, left, right); }

Value KernelBuilder::LessOrEqual(Value left, Value right) {
  return Order(&IrBuilder::LessOrEqual, left, right);
}

Value KernelBuilder::And(Value left, Value right) {
  return Plain(left.type, ir_.And(DataOf(left), DataOf(right)));
}

Value KernelBuilder::Or(Value left, Value right) {
  return Plain(left.type, ir_.Or(DataOf(left), DataOf(right)));
}

Value KernelBuilder::Xor(Value left, Value right) {
  return Plain(left.type, ir_.Xor(DataOf(left), DataOf(right)));
}

Value KernelBuilder::Not(Value operand) { return Plain(Type::kBoolean, ir_.Not(DataOf(operand))); }

Value KernelBuilder::ShiftLeft(Value bits, Value count) {
  return Plain(bits.type, ir_.ShiftLeft(DataOf(bits), ir_.And(DataOf(count), ir_.Int64(63))));
}

Value KernelBuilder::ShiftRight(Value bits, Value count) {
  return Plain(bits.type, ir_.ShiftRight(DataOf(bits), ir_.And(DataOf(count), ir_.Int64(63))));
}

Value KernelBuilder::SizeOf(Value text) { return Plain(Type::kUInt64, PartsOf(text).size); }

Value KernelBuilder::Select(Value condition, Value if_true, Value if_false) {
  const IrValue picks = DataOf(condition);
  const IrParts one = PartsOf(if_true);
  const IrParts other = PartsOf(if_false);
  IrParts parts{.data = ir_.Select(picks, one.data, other.data)};
  if (one.size) parts.size = ir_.Select(picks, one.size, other.size);
  if (one.is_null || other.is_null) {
    parts.is_null = ir_.Select(picks, DataOf(IsNull(if_true)), DataOf(IsNull(if_false)));
  }
  return Make(if_true.type, parts);
}

Value KernelBuilder::Convert(Value operand, Type type) {
  if (operand.type == type) return operand;
  if (operand.type == Type::kNull) return Literal(Constant::Null(type));
  NES_CHECK(!IsStoredAsText(operand.type) && !IsStoredAsText(type));
  IrParts parts = PartsOf(operand);
  if (type == Type::kBoolean) {
    parts.data = DataOf(Not(Equal(operand, Number(operand.type, 0))));
  } else {
    const Sign sign = SignOf(IsFloat(operand.type) ? type : operand.type);
    parts.data = ir_.Convert(sign, parts.data, IrTypeOf(type));
  }
  return Make(type, parts);
}

Value KernelBuilder::IsNull(Value operand) {
  const IrValue is_null = PartsOf(operand).is_null;
  return is_null ? Plain(Type::kBoolean, is_null) : Boolean(false);
}

Value KernelBuilder::WithNull(Value operand, Value is_null) {
  IrParts parts = PartsOf(operand);
  parts.is_null = DataOf(is_null);
  return Make(operand.type, parts);
}

// The value in a KernelWord or, of a text, its pointer.
IrValue KernelBuilder::LoadNarrowed(Type type, IrValue word) {
  return ir_.Convert(SignOf(type), ir_.Load(WordTypeOf(type), word), IrTypeOf(type));
}

void KernelBuilder::StoreWord(Value value, IrValue word) {
  ir_.Store(ir_.Convert(SignOf(value.type), DataOf(value), WordTypeOf(value.type)), word);
  if (const IrValue size = PartsOf(value).size) {
    ir_.Store(size, ir_.Offset(word, offsetof(Text, size)));
  }
}

Value KernelBuilder::Call(const LibraryFunction& function, absl::Span<const Value> arguments) {
  IrValues doubles;
  for (const Value argument : arguments) {
    doubles.push_back(DataOf(Convert(argument, Type::kFloat64)));
  }
  return Plain(Type::kFloat64,
               ir_.Call(function.name, function.address, IrType::kFloat64, doubles));
}

// Both of these return the result's NULL mark, its data and, for a text, its size.
IrValues KernelBuilder::RunNative(const NativeFunction& function,
                                  absl::Span<const Value> arguments) {
  size_t offset = offsetof(KernelContext, call.arguments);
  for (const Value argument : arguments) {
    StoreWord(argument, ir_.Offset(context_, offset));
    offset += sizeof(KernelWord);
  }
  const IrValue parameter =
      ir_.Offset(parameters_, data_.AddFunction(function) * sizeof(KernelWord));
  const IrValue is_null =
      ir_.Call("nes_call_native", reinterpret_cast<void*>(RunNativeFunction), IrType::kInt64,
               {context_, ir_.Load(IrType::kPointer, parameter)});
  const IrValue result = ir_.Offset(context_, offsetof(KernelContext, call.result));
  IrValues parts = {ir_.Convert(Sign::kUnsigned, is_null, IrType::kBit),
                    LoadNarrowed(function.result, result)};
  if (IsStoredAsText(function.result)) {
    parts.push_back(ir_.Load(IrType::kInt64, ir_.Offset(result, offsetof(Text, size))));
  }
  return parts;
}

IrValues KernelBuilder::SkipNative(Type result) {
  const IrValue is_null = DataOf(Boolean(false));
  if (!IsStoredAsText(result)) return {is_null, DataOf(Number(result, 0))};
  const IrValue no_text = ir_.Offset(context_, offsetof(KernelContext, no_text));
  return {is_null, ir_.Load(IrType::kPointer, no_text), ir_.Int64(0)};
}

Value KernelBuilder::Call(const NativeFunction& function, absl::Span<const Value> arguments) {
  NES_CHECK(arguments.size() <= NativeCall::kMostArguments);
  const auto run = [&] {
    return RunNative(function, arguments);
  };
  const auto skip = [&] {
    return SkipNative(function.result);
  };
  const IrValues results = needed_ ? ir_.If(needed_, run, skip) : run();
  IrParts parts{.data = results[1]};
  if (IsStoredAsText(function.result)) parts.size = results[2];
  if (function.may_return_null) parts.is_null = results[0];
  return Make(function.result, parts);
}

void KernelBuilder::FailIf(Value condition, absl::string_view message,
                           std::optional<Value> culprit) {
  const uint64_t failure =
      data_.AddFailure(std::string(message), culprit ? culprit->type : Type::kNull);
  const auto nothing = [] {
    return IrValues();
  };
  const auto note_if_first = [&] {
    const IrValue noted = ir_.Offset(context_, offsetof(KernelContext, failure));
    const auto note = [&] {
      ir_.Store(ir_.Int64(failure), noted);
      if (culprit) StoreWord(*culprit, ir_.Offset(context_, offsetof(KernelContext, culprit)));
      return IrValues();
    };
    return ir_.If(ir_.Equal(ir_.Load(IrType::kInt64, noted), ir_.Int64(0)), note, nothing);
  };
  const IrValue fails = needed_ ? ir_.And(needed_, DataOf(condition)) : DataOf(condition);
  ir_.If(fails, note_if_first, nothing);
}

}  // namespace nes
