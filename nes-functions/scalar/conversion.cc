#include <cmath>

#include "absl/strings/str_cat.h"

#include "nes-common/data/constant.h"
#include "nes-functions/idioms.h"
#include "nes-functions/scalar_function.h"
#include "nes-functions/text/casting.h"
#include "nes-functions/type_rules.h"

namespace nes {
namespace {

bool IsNumberOrBoolean(Type type) { return IsNumber(type) || type == Type::kBoolean; }

std::optional<Signature> ResolveFit(CallTypes types) {
  const Type from = types.arguments[0];
  if (from == Type::kChar && types.target == Type::kText) {
    return Signature{.parameters = {Type::kText}, .result = Type::kText};
  }
  if (from == types.target || from == Type::kNull || (IsNumber(from) && IsNumber(types.target))) {
    return Signature{.parameters = {from}, .result = types.target};
  }
  return std::nullopt;
}

std::optional<Signature> ResolveCast(CallTypes types) {
  const Type from = types.arguments[0];
  const bool is_arithmetic = IsNumberOrBoolean(from) && IsNumberOrBoolean(types.target);
  const bool is_textual = IsTextual(from) || IsTextual(types.target);
  if (types.target != Type::kNull && (is_arithmetic || is_textual)) {
    return Signature{.parameters = {from}, .result = types.target};
  }
  return ResolveFit(types);
}

std::optional<Signature> ResolveNotNull(CallTypes types) {
  return Signature{.parameters = {types.arguments[0]}, .result = types.arguments[0]};
}

// An integer must keep its value. A float may round, but not overflow.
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

// A CHAR counts as a text of one byte.
Value Cast(ExpressionBuilder& builder, Value value, Type type, OnBadText on_bad_text) {
  const bool by_text = IsTextual(value.type) || IsTextual(type);
  if (!by_text || value.type == type || value.type == Type::kNull) {
    return builder.Convert(value, type);
  }
  const Value text = value.type == Type::kText ? value : EmitPrint(builder, value);
  return type == Type::kText ? text : EmitParse(builder, text, type, on_bad_text);
}

Value EmitCast(ExpressionBuilder& builder, Arguments& arguments) {
  return Cast(builder, arguments[0], arguments.result_type(), OnBadText::kFail);
}

Value EmitTryCast(ExpressionBuilder& builder, Arguments& arguments) {
  const Value original = arguments[0];
  const Value converted = Cast(builder, original, arguments.result_type(), OnBadText::kGiveNull);
  if (!IsNumber(original.type) || !IsNumber(converted.type)) return converted;
  const Value wanted = IsInteger(converted.type) ? Truncate(builder, original) : original;
  return builder.WithNull(converted, builder.Not(Fits(builder, wanted, converted)));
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

constexpr const char* kCastable =
    "numbers and booleans to each other, and anything to and from text; between times and numbers, "
    "use EPOCH_MS";

const ScalarRegistration kCast({
    .name = "CAST",
    .notation = Notation::kConversion,
    .resolve = ResolveCast,
    .takes = kCastable,
    .summary = "Converts between numbers and booleans, and between text and any type. Integers "
               "wrap; floats truncate and saturate; text that is no such value fails the query. "
               "Also written `x::type`.",
    .example = {.sql = "CAST(2.7 AS INT32)", .yields = "2"},
    .emit = EmitCast,
});

const ScalarRegistration kTryCast({
    .name = "TRY_CAST",
    .notation = Notation::kConversion,
    .resolve = ResolveCast,
    .takes = kCastable,
    .nulls = Nulls::kAtLeast,
    .summary = "`CAST`, but NULL for text that is no such value and for a number out of range.",
    .example = {.sql = "TRY_CAST('1x2' AS INT32) IS NULL", .yields = "true"},
    .emit = EmitTryCast,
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
