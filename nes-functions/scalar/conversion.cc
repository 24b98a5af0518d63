#include "absl/strings/str_cat.h"

#include "nes-common/data/constant.h"
#include "nes-functions/idioms.h"
#include "nes-functions/nested/casting.h"
#include "nes-functions/scalar_function.h"
#include "nes-functions/text/casting.h"
#include "nes-functions/type_rules.h"

namespace nes {
namespace {

bool IsNumberOrBoolean(Type type) { return IsNumber(type) || type == Type::kBoolean; }

bool MayFit(Type from, Type to) {
  if (IsArray(from) && IsArray(to)) return MayFit(ElementOf(from), ElementOf(to));
  return from == to || from == Type::kNull || (IsNumber(from) && IsNumber(to));
}

std::optional<Signature> ResolveFit(CallTypes types) {
  const Type from = types.arguments[0];
  if (from == Type::kChar && types.target == Type::kText) {
    return Signature{.parameters = {Type::kText}, .result = Type::kText};
  }
  if (MayFit(from, types.target)) {
    return Signature{.parameters = {from}, .result = types.target};
  }
  return std::nullopt;
}

// Text and JSON convert to and from anything.
bool HasUniversalSide(Type from, Type to) {
  if (IsArray(from) && IsArray(to)) return HasUniversalSide(ElementOf(from), ElementOf(to));
  return IsTextual(from) || IsTextual(to) || from == Type::kJson || to == Type::kJson;
}

std::optional<Signature> ResolveCast(CallTypes types) {
  const Type from = types.arguments[0];
  const bool is_arithmetic = IsNumberOrBoolean(from) && IsNumberOrBoolean(types.target);
  if (types.target != Type::kNull && (is_arithmetic || HasUniversalSide(from, types.target))) {
    return Signature{.parameters = {from}, .result = types.target};
  }
  return ResolveFit(types);
}

std::optional<Signature> ResolveNotNull(CallTypes types) {
  return Signature{.parameters = {types.arguments[0], Type::kText}, .result = types.arguments[0]};
}

// A CHAR counts as a text of one byte.
Value Cast(ExpressionBuilder& builder, Value value, Type type, OnBadText on_bad_text) {
  if (value.type == type || value.type == Type::kNull) return builder.Convert(value, type);
  if (IsNested(type) || (IsNested(value.type) && type != Type::kText)) {
    return EmitNestedCast(builder, value, type, on_bad_text);
  }
  if (!IsTextual(value.type) && !IsTextual(type)) return builder.Convert(value, type);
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
  const Value converted = Cast(builder, original, arguments.result_type(), OnBadText::kFail);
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
                 "A NULL reached the column {}, which takes none. Leave such rows out with WHERE, "
                 "or replace it with COALESCE.",
                 arguments[1]);
  return arguments[0];
}

constexpr const char* kCastable =
    "numbers and booleans to each other, and anything to and from text or JSON; between times and "
    "numbers, use EPOCH_MS";

const ScalarRegistration kCast({
    .name = "CAST",
    .notation = Notation::kConversion,
    .resolve = ResolveCast,
    .takes = kCastable,
    .summary = "Converts between numbers and booleans, between text or JSON and any type, and "
               "between arrays. Integers wrap; floats truncate and saturate; text that is no such "
               "value fails the query. Also written `x::type`.",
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
    .fewest_arguments = 2,
    .resolve = ResolveNotNull,
    .takes = "a value, and the name of its column",
    .nulls = Nulls::kNever,
    .summary = "Its first argument; fails if that is NULL.",
    .emit = EmitNotNull,
});

}  // namespace
}  // namespace nes
