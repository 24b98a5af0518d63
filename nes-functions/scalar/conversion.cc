#include <cstdint>
#include <limits>

#include "absl/strings/str_cat.h"

#include "nes-common/data/constant.h"
#include "nes-functions/scalar_function.h"

namespace nes {
namespace {

bool IsNumberOrBoolean(Type type) { return IsNumber(type) || type == Type::kBoolean; }

std::optional<Signature> ResolveFit(CallTypes types) {
  const Type from = types.arguments[0];
  if (from == types.target || from == Type::kNull || (IsNumber(from) && IsNumber(types.target))) {
    return Signature{.parameters = {from}, .result = types.target};
  }
  return std::nullopt;
}

std::optional<Signature> ResolveCast(CallTypes types) {
  const Type from = types.arguments[0];
  if (IsNumberOrBoolean(from) && IsNumberOrBoolean(types.target)) {
    return Signature{.parameters = {from}, .result = types.target};
  }
  return ResolveFit(types);
}

std::optional<Signature> ResolveNotNull(CallTypes types) {
  return Signature{.parameters = {types.arguments[0]}, .result = types.arguments[0]};
}

Value IsNegative(ExpressionBuilder& builder, Value number) {
  return builder.Less(number, builder.Number(number.type, 0));
}

Value IsInfinite(ExpressionBuilder& builder, Value number) {
  const Value infinity =
      builder.Literal(Constant::Float(number.type, std::numeric_limits<double>::infinity()));
  return builder.Or(builder.Equal(number, infinity),
                    builder.Equal(number, builder.Negate(infinity)));
}

// An integer must keep its value. A float may round, but not overflow.
Value Fits(ExpressionBuilder& builder, Value original, Value converted) {
  if (IsFloat(converted.type)) {
    if (!IsFloat(original.type)) return builder.Boolean(true);
    return builder.Equal(IsInfinite(builder, original), IsInfinite(builder, converted));
  }
  const Value returns = builder.Equal(builder.Convert(converted, original.type), original);
  return builder.And(returns,
                     builder.Equal(IsNegative(builder, original), IsNegative(builder, converted)));
}

Value EmitFit(ExpressionBuilder& builder, Arguments& arguments) {
  const Value original = arguments[0];
  const Value converted = builder.Convert(original, arguments.result_type());
  if (IsNumber(original.type) && original.type != converted.type) {
    builder.FailIf(builder.Not(Fits(builder, original, converted)),
                   absl::StrCat("The value {} does not fit ", NameOf(converted.type),
                                ". Declare a wider type, or use CAST to cut it down."),
                   original);
  }
  return converted;
}

Value EmitNotNull(ExpressionBuilder& builder, Arguments& arguments) {
  builder.FailIf(builder.IsNull(arguments[0]),
                 "A NULL reached a column that is declared NOT NULL. Let the column take NULL, or "
                 "replace it with COALESCE.",
                 std::nullopt);
  return arguments[0];
}

const ScalarRegistration kCast({
    .name = "CAST",
    .notation = Notation::kConversion,
    .resolve = ResolveCast,
    .takes = "numbers and booleans; to read text as another type, declare the column with it",
    .summary =
        "Converts between numbers and booleans. Integers wrap; floats truncate and saturate.",
    .example = {.sql = "CAST(2.7 AS INT32)", .yields = "2"},
    .emit =
        [](ExpressionBuilder& builder, Arguments& arguments) {
          return builder.Convert(arguments[0], arguments.result_type());
        },
});

// The binder puts these two between a query and a sink that declares its columns. SQL cannot call
// them, so they have no example.
const ScalarRegistration kFit({
    .name = "FIT",
    .notation = Notation::kConversion,
    .resolve = ResolveFit,
    .takes = "a number to another number",
    .summary = "Converts a number, and fails if it does not fit.",
    .emit = EmitFit,
});

const ScalarRegistration kNotNull({
    .name = "NOT_NULL",
    .notation = Notation::kSyntax,
    .resolve = ResolveNotNull,
    .takes = "one value",
    .nulls = Nulls::kNever,
    .summary = "Its argument; fails if that is NULL.",
    .emit = EmitNotNull,
});

}  // namespace
}  // namespace nes
