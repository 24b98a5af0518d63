#include "nes-functions/idioms.h"

#include <cmath>
#include <cstdint>
#include <limits>

namespace nes {

Value IsNegative(ExpressionBuilder& builder, Value number) {
  return builder.Less(number, builder.Number(number.type, 0));
}

Value IsNan(ExpressionBuilder& builder, Value value) {
  return IsFloat(value.type) ? builder.Not(builder.Equal(value, value)) : builder.Boolean(false);
}

Value IsInfinite(ExpressionBuilder& builder, Value value) {
  if (!IsFloat(value.type)) return builder.Boolean(false);
  const Value infinity =
      builder.Literal(Constant::Float(value.type, std::numeric_limits<double>::infinity()));
  return builder.Or(builder.Equal(value, infinity), builder.Equal(value, builder.Negate(infinity)));
}

Value SortsBefore(ExpressionBuilder& builder, Value left, Value right) {
  if (!IsFloat(left.type)) return builder.Less(left, right);
  return builder.Not(builder.Or(builder.LessOrEqual(right, left), IsNan(builder, left)));
}

Value Holds(ExpressionBuilder& builder, Value condition) {
  return builder.And(condition, builder.Not(builder.IsNull(condition)));
}

Value Fits(ExpressionBuilder& builder, Value original, Value converted) {
  if (IsFloat(converted.type)) {
    if (!IsFloat(original.type)) return builder.Boolean(true);
    return builder.Equal(IsInfinite(builder, original), IsInfinite(builder, converted));
  }
  Value returns = builder.Equal(builder.Convert(converted, original.type), original);
  if (IsFloat(original.type)) {
    // The largest integer may round up to the very float that is one beyond it.
    const int bits = static_cast<int>(8 * WidthOf(converted.type));
    const double beyond = std::ldexp(1, IsSignedInteger(converted.type) ? bits - 1 : bits);
    const Value limit = builder.Literal(Constant::Float(original.type, beyond));
    returns = builder.And(returns, builder.Less(original, limit));
  }
  return builder.And(returns,
                     builder.Equal(IsNegative(builder, original), IsNegative(builder, converted)));
}

Value SaturateToInt64(ExpressionBuilder& builder, Value integer) {
  const Value converted = builder.Convert(integer, Type::kInt64);
  if (integer.type != Type::kUInt64) return converted;
  return builder.Select(IsNegative(builder, converted), builder.Number(Type::kInt64, INT64_MAX),
                        converted);
}

Value ToTimestamp(ExpressionBuilder& builder, Value time) {
  if (time.type == Type::kTimestamp) return time;
  const Value milliseconds = SaturateToInt64(builder, time);
  const Value limit = builder.Number(Type::kInt64, INT64_MAX / 1000);
  builder.FailIf(builder.Or(builder.Less(limit, milliseconds),
                            builder.Less(milliseconds, builder.Negate(limit))),
                 "The time {} is out of range. An integer stands for milliseconds since 1970; "
                 "divide one in a finer unit.",
                 time);
  return builder.Convert(builder.Multiply(milliseconds, builder.Number(Type::kInt64, 1000)),
                         Type::kTimestamp);
}

Value Truncate(ExpressionBuilder& builder, Value number) {
  if (!IsFloat(number.type)) return number;
  return builder.Convert(builder.Call(FromLibrary<double>("trunc", ::trunc), {number}),
                         number.type);
}

}  // namespace nes
