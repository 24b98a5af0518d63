#include "nes-compiler/codegen/kernel_builder.h"

#include <cstddef>
#include <utility>

#include "nes-common/status.h"
#include "nes-compiler/codegen/text_code.h"

namespace nes {
namespace {

Sign SignOf(Type type) {
  return IsSignedInteger(type) || type == Type::kTimestamp ? Sign::kSigned : Sign::kUnsigned;
}

IrText AsText(IrParts parts) { return {.data = parts.data, .size = parts.size}; }

}  // namespace

IrType IrTypeOf(Type type) {
  if (type == Type::kNull || type == Type::kBoolean) return IrType::kBit;
  if (type == Type::kText) return IrType::kPointer;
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

Value KernelBuilder::WithoutNull(Value value) {
  return Make(value.type, {.data = DataOf(value), .size = PartsOf(value).size});
}

Value KernelBuilder::Parameter(const Constant& constant) {
  const Type type = constant.type;
  const size_t offset = data_.AddParameter(constant) * sizeof(KernelWord);
  const auto load = [&](IrType stored, IrType wanted, size_t position) {
    return ir_.Hoisted([&] {
      return ir_.Convert(SignOf(type), ir_.Load(stored, ir_.Offset(parameters_, position)), wanted);
    });
  };
  IrParts parts;
  if (type == Type::kText) {
    parts.data = load(IrType::kPointer, IrType::kPointer, offset + offsetof(Text, data));
    parts.size = load(IrType::kInt64, IrType::kInt64, offset + offsetof(Text, size));
  } else {
    parts.data = load(IsFloat(type) ? IrType::kFloat64 : IrType::kInt64, IrTypeOf(type), offset);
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
  if (type == Type::kText) return Parameter(constant);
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
  if (!IsSignedInteger(divisor.type)) return Boolean(false);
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
  if (left.type == Type::kText) {
    return Plain(Type::kBoolean, EmitTextEqual(ir_, AsText(PartsOf(left)), AsText(PartsOf(right))));
  }
  return Plain(Type::kBoolean, ir_.Equal(DataOf(left), DataOf(right)));
}

Value KernelBuilder::Order(Comparison compare, Value left, Value right) {
  if (left.type != Type::kText) {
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
  return Plain(Type::kBoolean, ir_.And(DataOf(left), DataOf(right)));
}

Value KernelBuilder::Or(Value left, Value right) {
  return Plain(Type::kBoolean, ir_.Or(DataOf(left), DataOf(right)));
}

Value KernelBuilder::Not(Value operand) { return Plain(Type::kBoolean, ir_.Not(DataOf(operand))); }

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
  NES_CHECK(operand.type != Type::kText && type != Type::kText);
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

// A value in the form of a KernelWord.
IrValues KernelBuilder::Widen(Value value) {
  if (value.type == Type::kText) return {DataOf(value), PartsOf(value).size};
  const IrType wide = IsFloat(value.type) ? IrType::kFloat64 : IrType::kInt64;
  return {ir_.Convert(SignOf(value.type), DataOf(value), wide)};
}

Value KernelBuilder::Call(const NativeFunction& function, absl::Span<const Value> arguments) {
  IrValues words;
  for (const Value argument : arguments) {
    for (const IrValue word : Widen(argument)) words.push_back(word);
  }
  return Plain(function.result,
               ir_.Call(function.name, function.address, IrTypeOf(function.result), words));
}

void KernelBuilder::FailIf(Value condition, absl::string_view message,
                           std::optional<Value> culprit) {
  const uint64_t failure =
      data_.AddFailure(std::string(message), culprit ? culprit->type : Type::kNull);
  const auto note_failure = [&] {
    ir_.Store(ir_.Int64(failure), ir_.Offset(fault_, offsetof(KernelFault, failure)));
    size_t offset = offsetof(KernelFault, culprit);
    for (const IrValue word : culprit ? Widen(*culprit) : IrValues()) {
      ir_.Store(word, ir_.Offset(fault_, offset));
      offset += sizeof(uint64_t);
    }
    return IrValues();
  };
  const IrValue fails = needed_ ? ir_.And(needed_, DataOf(condition)) : DataOf(condition);
  ir_.If(fails, note_failure, [] { return IrValues(); });
}

}  // namespace nes
