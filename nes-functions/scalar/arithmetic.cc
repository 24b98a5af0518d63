#include "nes-functions/time/arithmetic.h"

#include "nes-functions/idioms.h"
#include "nes-functions/scalar_function.h"
#include "nes-functions/type_rules.h"

namespace nes {
namespace {

std::optional<Signature> ResolveArithmetic(CallTypes types) {
  if (!AreNumbers(types.arguments)) return std::nullopt;
  const Type type = ArithmeticType(types.arguments[0], types.arguments[1]);
  return Signature{.parameters = {type, type}, .result = type};
}

// Signed and unsigned integers keep their true values, so each stays of its own kind.
std::optional<Signature> ResolveDivision(CallTypes types) {
  const Type left = types.arguments[0];
  const Type right = types.arguments[1];
  std::optional<Signature> usual = ResolveArithmetic(types);
  const bool mixed = IsSignedInteger(left) || IsSignedInteger(right);
  if (!usual || !mixed || !IsUnsignedInteger(usual->result)) return usual;
  return Signature{.parameters = {WidestOfKind(left), WidestOfKind(right)}, .result = Type::kInt64};
}

std::optional<Signature> ResolvePlus(CallTypes types) {
  const Type type = types.arguments[0];
  if (!AreNumbers(types.arguments) && type != Type::kInterval) return std::nullopt;
  return Signature{.parameters = {type}, .result = type};
}

std::optional<Signature> ResolveNegation(CallTypes types) {
  if (types.arguments[0] == Type::kInterval) return ResolvePlus(types);
  if (!AreNumbers(types.arguments)) return std::nullopt;
  const Type type = ArithmeticType(Type::kInt64, types.arguments[0]);
  return Signature{.parameters = {type}, .result = type};
}

struct SignAndMagnitude {
  Value negative;
  Value magnitude;
};

SignAndMagnitude SplitSign(ExpressionBuilder& builder, Value number) {
  const Value negative = IsNegative(builder, number);
  const Value magnitude = builder.Select(negative, builder.Negate(number), number);
  return {.negative = negative, .magnitude = builder.Convert(magnitude, Type::kUInt64)};
}

Value JoinSign(ExpressionBuilder& builder, Value negative, Value magnitude) {
  const Value number = builder.Convert(magnitude, Type::kInt64);
  return builder.Select(negative, builder.Negate(number), number);
}

void RefuseZero(ExpressionBuilder& builder, Value divisor) {
  builder.FailIf(builder.Equal(divisor, builder.Number(divisor.type, 0)),
                 "Division by zero. Leave such rows out with WHERE, or divide by NULLIF(x, 0) to "
                 "get NULL for them.",
                 std::nullopt);
}

bool HasTime(Arguments& arguments) {
  return IsTemporal(arguments[0].type) || IsTemporal(arguments[1].type);
}

Value EmitDivide(ExpressionBuilder& builder, Arguments& arguments) {
  RefuseZero(builder, arguments[1]);
  if (HasTime(arguments)) return kTimeQuotient.emit(builder, arguments);
  if (arguments[0].type == arguments[1].type) return builder.Divide(arguments[0], arguments[1]);
  const SignAndMagnitude dividend = SplitSign(builder, arguments[0]);
  const SignAndMagnitude divisor = SplitSign(builder, arguments[1]);
  return JoinSign(builder, builder.Or(dividend.negative, divisor.negative),
                  builder.Divide(dividend.magnitude, divisor.magnitude));
}

Value EmitRemainder(ExpressionBuilder& builder, Arguments& arguments) {
  RefuseZero(builder, arguments[1]);
  if (arguments[0].type == arguments[1].type) return builder.Remainder(arguments[0], arguments[1]);
  const SignAndMagnitude dividend = SplitSign(builder, arguments[0]);
  const SignAndMagnitude divisor = SplitSign(builder, arguments[1]);
  return JoinSign(builder, dividend.negative,
                  builder.Remainder(dividend.magnitude, divisor.magnitude));
}

template <auto ForNumbers, const TimeOperator& ForTimes>
std::optional<Signature> ResolveEither(CallTypes types) {
  return AreNumbers(types.arguments) ? ForNumbers(types) : ForTimes.resolve(types);
}

template <Value (ExpressionBuilder::*Operation)(Value, Value), const TimeOperator& ForTimes>
ScalarFunction Wrapping(const char* name, const char* takes, const char* summary,
                        const Example& example) {
  return {
      .name = name,
      .notation = Notation::kInfix,
      .fewest_arguments = 2,
      .resolve = ResolveEither<ResolveArithmetic, ForTimes>,
      .takes = takes,
      .summary = summary,
      .example = example,
      .emit =
          [](ExpressionBuilder& builder, Arguments& arguments) {
            if (HasTime(arguments)) return ForTimes.emit(builder, arguments);
            return (builder.*Operation)(arguments[0], arguments[1]);
          },
  };
}

const ScalarRegistration kAdd(Wrapping<&ExpressionBuilder::Add, kTimeSum>(
    "+", "two numbers, or a time and an INTERVAL",
    "Sum. Integers wrap on overflow. An INTERVAL moves a TIMESTAMP, or an integer of milliseconds, "
    "which gives an INT64.",
    {.sql = "1 + 2.5", .yields = "3.5"}));

const ScalarRegistration kSubtract(Wrapping<&ExpressionBuilder::Subtract, kTimeDifference>(
    "-", "two numbers, two TIMESTAMPs, or a time and an INTERVAL",
    "Difference. Unsigned integers wrap below zero. That of two TIMESTAMPs is an INTERVAL.",
    {.sql = "2 - 5", .yields = "-3"}));

const ScalarRegistration kMultiply(Wrapping<&ExpressionBuilder::Multiply, kTimeProduct>(
    "*", "two numbers, or a number and an INTERVAL",
    "Product. Integers wrap on overflow. One side may be an INTERVAL.",
    {.sql = "6 * 7", .yields = "42"}));

const ScalarRegistration kDivide({
    .name = "/",
    .notation = Notation::kInfix,
    .fewest_arguments = 2,
    .resolve = ResolveEither<ResolveDivision, kTimeQuotient>,
    .takes = "two numbers, or an INTERVAL and a number or INTERVAL",
    .specializes_on_literals = true,
    .summary = "Quotient. Integers truncate. A zero divisor fails the query. That of two INTERVALs "
               "is a FLOAT64.",
    .example = {.sql = "7 / 2", .yields = "3"},
    .emit = EmitDivide,
});

const ScalarRegistration kRemainder({
    .name = "%",
    .aliases = {"MOD"},
    .notation = Notation::kInfix,
    .fewest_arguments = 2,
    .resolve = ResolveDivision,
    .takes = "two numbers",
    .specializes_on_literals = true,
    .summary = "Remainder, with the sign of the dividend.",
    .example = {.sql = "-7 % 2", .yields = "-1"},
    .emit = EmitRemainder,
});

const ScalarRegistration kNegate({
    .name = "NEGATE",
    .resolve = ResolveNegation,
    .takes = "a number or an INTERVAL",
    .summary = "The same as `-x`, which has the type of `INT64(-1) * x`.",
    .example = {.sql = "-(1 + 2)", .yields = "-3"},
    .emit = [](ExpressionBuilder& builder,
               Arguments& arguments) { return builder.Negate(arguments[0]); },
});

const ScalarRegistration kPlus({
    .name = "UNARY +",
    .notation = Notation::kSyntax,
    .resolve = ResolvePlus,
    .takes = "a number or an INTERVAL",
    .summary = "Its argument.",
    .emit = [](ExpressionBuilder& /*builder*/, Arguments& arguments) { return arguments[0]; },
});

}  // namespace
}  // namespace nes
