// Integers as bits, in two's complement.
#include <bit>
#include <cstdint>
#include <utility>

#include "nes-functions/native/native_function.h"

namespace nes {
namespace {

std::optional<Signature> ResolveBitwise(CallTypes types) {
  if (!AreIntegers(types.arguments)) return std::nullopt;
  const Type type = ArithmeticType(types.arguments[0], types.arguments[1]);
  return Signature{.parameters = {type, type}, .result = type};
}

std::optional<Signature> ResolveComplement(CallTypes types) {
  if (!AreIntegers(types.arguments)) return std::nullopt;
  const Type type = types.arguments[0] == Type::kNull ? Type::kInt64 : types.arguments[0];
  return Signature{.parameters = {type}, .result = type};
}

std::optional<Signature> ResolveCount(CallTypes types) {
  std::optional<Signature> signature = ResolveComplement(types);
  if (signature) signature->result = Type::kInt64;
  return signature;
}

std::optional<Signature> ResolveShift(CallTypes types) {
  if (!AreIntegers(types.arguments)) return std::nullopt;
  const Type type = WidestOfKind(types.arguments[0]);
  return Signature{.parameters = {type, WidestOfKind(types.arguments[1])}, .result = type};
}

template <Value (ExpressionBuilder::*Operation)(Value, Value)>
Value EmitBitwise(ExpressionBuilder& builder, Arguments& arguments) {
  return (builder.*Operation)(arguments[0], arguments[1]);
}

Value EmitComplement(ExpressionBuilder& builder, Arguments& arguments) {
  const Value one = builder.Number(arguments[0].type, 1);
  return builder.Xor(arguments[0], builder.Negate(one));
}

int64_t CountOnes(int64_t bits) { return std::popcount(static_cast<uint64_t>(bits)); }

Value EmitCount(ExpressionBuilder& builder, Arguments& arguments) {
  const uint64_t own_bits = UINT64_MAX >> (64 - (8 * WidthOf(arguments[0].type)));
  const Value mask = builder.Number(Type::kInt64, static_cast<int64_t>(own_bits));
  const Value bits = builder.And(builder.Convert(arguments[0], Type::kInt64), mask);
  return CallNative<CountOnes>(builder, {bits});
}

// Gives zero for 64 places or more.
Value Shift(ExpressionBuilder& builder, Value (ExpressionBuilder::*shift)(Value, Value), Value bits,
            Value places) {
  builder.FailIf(IsNegative(builder, places),
                 "Cannot shift by {} places. Shift the other way by a positive number.", places);
  const Value count = builder.Convert(places, Type::kUInt64);
  const Value shifted = (builder.*shift)(builder.Convert(bits, Type::kUInt64), count);
  const Value any_left = builder.Less(count, builder.Number(Type::kUInt64, 64));
  return builder.Convert(builder.Select(any_left, shifted, builder.Number(Type::kUInt64, 0)),
                         bits.type);
}

Value EmitShiftLeft(ExpressionBuilder& builder, Arguments& arguments) {
  return Shift(builder, &ExpressionBuilder::ShiftLeft, arguments[0], arguments[1]);
}

// A negative number is inverted before and after, which fills it with ones.
Value EmitShiftRight(ExpressionBuilder& builder, Arguments& arguments) {
  const Value number = arguments[0];
  const Value sign = builder.Negate(builder.Convert(IsNegative(builder, number), number.type));
  return builder.Xor(
      Shift(builder, &ExpressionBuilder::ShiftRight, builder.Xor(number, sign), arguments[1]),
      sign);
}

ScalarFunction OfTwo(const char* name, decltype(ScalarFunction::resolve) resolve,
                     decltype(ScalarFunction::emit) emit, const char* summary, Example example) {
  return {.name = name,
          .fewest_arguments = 2,
          .resolve = resolve,
          .takes = "two integers",
          .summary = summary,
          .example = std::move(example),
          .emit = emit};
}

const ScalarRegistration kAnd(OfTwo("BITAND", ResolveBitwise, EmitBitwise<&ExpressionBuilder::And>,
                                    "The bits that are set in both.", {"BITAND(12, 10)", "8"}));

const ScalarRegistration kOr(OfTwo("BITOR", ResolveBitwise, EmitBitwise<&ExpressionBuilder::Or>,
                                   "The bits that are set in either.", {"BITOR(12, 10)", "14"}));

const ScalarRegistration kXor(OfTwo("BITXOR", ResolveBitwise, EmitBitwise<&ExpressionBuilder::Xor>,
                                    "The bits that are set in just one.", {"BITXOR(12, 10)", "6"}));

const ScalarRegistration kShiftLeft(OfTwo("SHIFT_LEFT", ResolveShift, EmitShiftLeft,
                                          "Moves the bits up, within 64 of them.",
                                          {"SHIFT_LEFT(3, 4)", "48"}));

const ScalarRegistration kShiftRight(OfTwo("SHIFT_RIGHT", ResolveShift, EmitShiftRight,
                                           "Moves the bits down, and keeps the sign.",
                                           {"SHIFT_RIGHT(-48, 4)", "-3"}));

const ScalarRegistration kComplement({
    .name = "BITNOT",
    .resolve = ResolveComplement,
    .takes = "one integer",
    .summary = "Inverts every bit.",
    .example = {.sql = "BITNOT(UINT8(1))", .yields = "254"},
    .emit = EmitComplement,
});

const ScalarRegistration kCount({
    .name = "BIT_COUNT",
    .resolve = ResolveCount,
    .takes = "one integer",
    .summary = "The number of bits that are set.",
    .example = {.sql = "BIT_COUNT(INT8(-1))", .yields = "8"},
    .emit = EmitCount,
});

}  // namespace
}  // namespace nes
