#include "nes-functions/time/arithmetic.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "nes-functions/idioms.h"
#include "nes-functions/type_rules.h"

namespace nes {
namespace {

using enum Type;

// INT64 stands for milliseconds in any integer, and FLOAT64 for any number.
struct Overload {
  Type left;
  Type right;
  Type result;
};

constexpr auto kSums = std::to_array<Overload>({{kInterval, kInterval, kInterval},
                                                {kTimestamp, kInterval, kTimestamp},
                                                {kInterval, kTimestamp, kTimestamp},
                                                {kInt64, kInterval, kInt64},
                                                {kInterval, kInt64, kInt64}});
constexpr auto kDifferences = std::to_array<Overload>({{kInterval, kInterval, kInterval},
                                                       {kTimestamp, kInterval, kTimestamp},
                                                       {kTimestamp, kTimestamp, kInterval},
                                                       {kInt64, kInterval, kInt64}});
constexpr auto kProducts =
    std::to_array<Overload>({{kInterval, kFloat64, kInterval}, {kFloat64, kInterval, kInterval}});
constexpr auto kQuotients =
    std::to_array<Overload>({{kInterval, kFloat64, kInterval}, {kInterval, kInterval, kFloat64}});

constexpr absl::string_view kOutOfRange =
    "A computed time is out of range, which is about 290,000 years. Check the units.";

std::optional<Type> ParameterFor(Type argument, Type wanted) {
  if (wanted == kInt64 && IsInteger(argument)) return WidestOfKind(argument);
  const bool fits =
      argument == wanted || argument == kNull || (wanted == kFloat64 && IsNumber(argument));
  return fits ? std::optional(wanted) : std::nullopt;
}

template <const auto& Overloads>
std::optional<Signature> ResolveAmong(CallTypes types) {
  if (std::ranges::none_of(types.arguments, IsTemporal)) return std::nullopt;
  for (const Overload& overload : Overloads) {
    const std::optional<Type> left = ParameterFor(types.arguments[0], overload.left);
    const std::optional<Type> right = ParameterFor(types.arguments[1], overload.right);
    if (left && right) return Signature{.parameters = {*left, *right}, .result = overload.result};
  }
  return std::nullopt;
}

// An operand as an INT64, in the unit of the result.
Value InUnitOf(Type result, ExpressionBuilder& builder, Value operand) {
  const Value number = builder.Convert(operand, kInt64);
  if (operand.type == kUInt64) builder.FailIf(IsNegative(builder, number), kOutOfRange, {});
  if (result != kInt64 || operand.type != kInterval) return number;
  const Value thousand = builder.Number(kInt64, 1000);
  const Value whole = builder.Equal(builder.Remainder(number, thousand), builder.Number(kInt64, 0));
  builder.FailIf(builder.Not(whole),
                 "An integer time is in whole milliseconds, and cannot move by {}. Convert it to a "
                 "TIMESTAMP with EPOCH_MS(x).",
                 operand);
  return builder.Divide(number, thousand);
}

template <bool Subtracts>
Value EmitSum(ExpressionBuilder& builder, Arguments& arguments) {
  const Value left = InUnitOf(arguments.result_type(), builder, arguments[0]);
  const Value right = InUnitOf(arguments.result_type(), builder, arguments[1]);
  const Value result = Subtracts ? builder.Subtract(left, right) : builder.Add(left, right);
  // What wraps moves the wrong way.
  const Value as_if_negative = Subtracts ? builder.Less(left, result) : builder.Less(result, left);
  builder.FailIf(builder.Xor(as_if_negative, IsNegative(builder, right)), kOutOfRange, {});
  return builder.Convert(result, arguments.result_type());
}

template <Value (ExpressionBuilder::*Operation)(Value, Value)>
Value EmitScaling(ExpressionBuilder& builder, Arguments& arguments) {
  const Value left = builder.Convert(arguments[0], kFloat64);
  const Value exact = (builder.*Operation)(left, builder.Convert(arguments[1], kFloat64));
  if (arguments.result_type() == kFloat64) return exact;
  const Value magnitude = builder.Call(FromLibrary<double>("fabs", ::fabs), {exact});
  const Value fits = builder.Less(magnitude, builder.Number(kFloat64, INT64_MAX));
  builder.FailIf(builder.Not(fits), kOutOfRange, {});
  return builder.Convert(builder.Call(FromLibrary<double>("round", ::round), {exact}), kInterval);
}

}  // namespace

const TimeOperator kTimeSum = {ResolveAmong<kSums>, EmitSum<false>};
const TimeOperator kTimeDifference = {ResolveAmong<kDifferences>, EmitSum<true>};
const TimeOperator kTimeProduct = {ResolveAmong<kProducts>,
                                   EmitScaling<&ExpressionBuilder::Multiply>};
const TimeOperator kTimeQuotient = {ResolveAmong<kQuotients>,
                                    EmitScaling<&ExpressionBuilder::Divide>};

}  // namespace nes
