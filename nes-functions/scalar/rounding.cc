// The functions whose result has the type of their number.
#include <cmath>
#include <cstdint>

#include "nes-functions/native/native_function.h"

namespace nes {
namespace {

const LibraryFunction kLibraryAbs = FromLibrary<double>("fabs", ::fabs);
const LibraryFunction kLibraryCeil = FromLibrary<double>("ceil", ::ceil);
const LibraryFunction kLibraryFloor = FromLibrary<double>("floor", ::floor);
const LibraryFunction kLibraryRound = FromLibrary<double>("round", ::round);

// A second argument is a number of digits.
std::optional<Signature> ResolveToSameType(CallTypes types) {
  if (!AreNumbers(types.arguments) || !AreIntegers(types.arguments.subspan(1))) return std::nullopt;
  const Type type = types.arguments[0] == Type::kNull ? Type::kInt64 : types.arguments[0];
  Signature signature{.parameters = {type}, .result = type};
  if (types.arguments.size() > 1) signature.parameters.push_back(WidestOfKind(types.arguments[1]));
  return signature;
}

std::optional<Signature> ResolveAbs(CallTypes types) {
  if (types.arguments[0] != Type::kInterval) return ResolveToSameType(types);
  return Signature{.parameters = {Type::kInterval}, .result = Type::kInterval};
}

// Leaves an integer as it is.
template <const LibraryFunction& Function>
Value EmitOnFloat(ExpressionBuilder& builder, Arguments& arguments) {
  const Value number = arguments[0];
  if (!IsFloat(number.type)) return number;
  return builder.Convert(builder.Call(Function, {number}), number.type);
}

Value EmitAbs(ExpressionBuilder& builder, Arguments& arguments) {
  const Value number = arguments[0];
  if (IsFloat(number.type)) return EmitOnFloat<kLibraryAbs>(builder, arguments);
  return builder.Select(IsNegative(builder, number), builder.Negate(number), number);
}

Value EmitSign(ExpressionBuilder& builder, Arguments& arguments) {
  const Value number = arguments[0];
  const Value one = builder.Number(number.type, 1);
  const Value is_positive = builder.Less(builder.Number(number.type, 0), number);
  const Value unless_negative = builder.Select(is_positive, one, number);
  return builder.Select(IsNegative(builder, number), builder.Negate(one), unless_negative);
}

double RoundFloat(double number, int64_t digits) {
  const double scale = std::pow(10.0, std::abs(static_cast<double>(digits)));
  if (digits < 0) {
    if (!std::isfinite(number)) return number;
    return std::isinf(scale) ? 0 : std::round(number / scale) * scale;
  }
  // From 2^52 on a double has no fraction, and scaling it back would only disturb it.
  const double scaled = number * scale;
  return std::abs(scaled) < 0x1p52 ? std::round(scaled) / scale : number;
}

// The magnitude comes as the bits of an INT64. Like other integer arithmetic, this wraps.
uint64_t RoundMagnitude(int64_t bits, int64_t digits) {
  if (digits < -19) return 0;
  uint64_t unit = 1;
  for (; digits < 0; ++digits) unit *= 10;
  const auto magnitude = static_cast<uint64_t>(bits);
  const uint64_t rest = magnitude % unit;
  return magnitude - rest + (rest >= unit - rest ? unit : 0);
}

Value EmitRound(ExpressionBuilder& builder, Arguments& arguments) {
  if (arguments.size() == 1) return EmitOnFloat<kLibraryRound>(builder, arguments);
  const Type type = arguments.result_type();
  if (IsFloat(type)) {
    return builder.Convert(CallNative<RoundFloat>(builder, {arguments[0], arguments[1]}), type);
  }
  const Value negative = IsNegative(builder, arguments[0]);
  const Value wide = builder.Convert(arguments[0], Type::kInt64);
  const Value magnitude = builder.Select(negative, builder.Negate(wide), wide);
  const Value rounded = CallNative<RoundMagnitude>(builder, {magnitude, arguments[1]});
  return builder.Convert(builder.Select(negative, builder.Negate(rounded), rounded), type);
}

const ScalarRegistration kAbs({
    .name = "ABS",
    .resolve = ResolveAbs,
    .takes = "one number or INTERVAL",
    .summary = "Absolute value.",
    .example = {.sql = "ABS(-3)", .yields = "3"},
    .emit = EmitAbs,
});

const ScalarRegistration kSign({
    .name = "SIGN",
    .resolve = ResolveToSameType,
    .takes = "one number",
    .summary = "-1, 0 or 1, in the type of the number.",
    .example = {.sql = "SIGN(-3)", .yields = "-1"},
    .emit = EmitSign,
});

const ScalarRegistration kCeil({
    .name = "CEIL",
    .aliases = {"CEILING"},
    .resolve = ResolveToSameType,
    .takes = "one number",
    .summary = "Rounds up.",
    .example = {.sql = "CEIL(1.2)", .yields = "2.0"},
    .emit = EmitOnFloat<kLibraryCeil>,
});

const ScalarRegistration kFloor({
    .name = "FLOOR",
    .resolve = ResolveToSameType,
    .takes = "one number",
    .summary = "Rounds down.",
    .example = {.sql = "FLOOR(-1.2)", .yields = "-2.0"},
    .emit = EmitOnFloat<kLibraryFloor>,
});

const ScalarRegistration kTruncate({
    .name = "TRUNC",
    .resolve = ResolveToSameType,
    .takes = "one number",
    .summary = "Rounds towards zero.",
    .example = {.sql = "TRUNC(-1.8)", .yields = "-1.0"},
    .emit = [](ExpressionBuilder& builder,
               Arguments& arguments) { return Truncate(builder, arguments[0]); },
});

const ScalarRegistration kRound({
    .name = "ROUND",
    .most_arguments = 2,
    .resolve = ResolveToSameType,
    .takes = "a number and perhaps a whole number of decimals",
    .summary = "Rounds to a whole number, or to so many decimals; halves away from zero.",
    .example = {.sql = "ROUND(2.718, 2)", .yields = "2.72"},
    .emit = EmitRound,
});

}  // namespace
}  // namespace nes
