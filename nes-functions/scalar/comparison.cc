#include <algorithm>
#include <utility>

#include "nes-functions/idioms.h"
#include "nes-functions/scalar_function.h"
#include "nes-functions/type_rules.h"

namespace nes {
namespace {

// Where UINT64 meets a signed integer there is no common type, and each keeps its own kind.
std::optional<Signature> ResolveComparison(CallTypes types) {
  Signature signature{.result = Type::kBoolean};
  const std::optional<Type> common = CommonType(types.arguments);
  if (!common && !AreNumbers(types.arguments)) return std::nullopt;
  for (const Type type : types.arguments) {
    signature.parameters.push_back(common.value_or(WidestOfKind(type)));
  }
  return signature;
}

std::optional<Signature> ResolveOrdering(CallTypes types) {
  if (std::ranges::any_of(types.arguments, IsNested)) return std::nullopt;
  return ResolveComparison(types);
}

std::optional<Signature> ResolveExtreme(CallTypes types) {
  if (std::ranges::any_of(types.arguments, IsNested)) return std::nullopt;
  return ResolveToCommonType(types);
}

using Comparison = Value (ExpressionBuilder::*)(Value, Value);

Value CompareTrueValues(ExpressionBuilder& builder, Comparison compare, Value left, Value right) {
  if (left.type == right.type) return (builder.*compare)(left, right);
  const Value zero = builder.Number(Type::kInt64, 0);
  const bool left_is_signed = IsSignedInteger(left.type);
  const Value negative = builder.Less(left_is_signed ? left : right, zero);
  // A negative number stands to any unsigned one as it does to zero.
  const Value if_negative =
      left_is_signed ? (builder.*compare)(left, zero) : (builder.*compare)(zero, right);
  return builder.Select(negative, if_negative,
                        (builder.*compare)(builder.Convert(left, Type::kUInt64),
                                           builder.Convert(right, Type::kUInt64)));
}

template <Comparison Compare, size_t Left = 0, size_t Right = 1>
Value EmitComparison(ExpressionBuilder& builder, Arguments& arguments) {
  return CompareTrueValues(builder, Compare, arguments[Left], arguments[Right]);
}

Value EmitNotEqual(ExpressionBuilder& builder, Arguments& arguments) {
  return builder.Not(EmitComparison<&ExpressionBuilder::Equal>(builder, arguments));
}

Value EmitIn(ExpressionBuilder& builder, Arguments& arguments) {
  const Value wanted = arguments[0];
  Value found = builder.Boolean(false);
  Value unknown = builder.Boolean(false);
  for (size_t index = 1; index < arguments.size(); ++index) {
    const Value equal =
        CompareTrueValues(builder, &ExpressionBuilder::Equal, wanted, arguments[index]);
    const Value is_null = builder.IsNull(arguments[index]);
    found = builder.Or(found, builder.And(equal, builder.Not(is_null)));
    unknown = builder.Or(unknown, is_null);
  }
  unknown = builder.And(unknown, builder.Not(found));
  return builder.WithNull(found, builder.Or(builder.IsNull(wanted), unknown));
}

Value EmitNullIf(ExpressionBuilder& builder, Arguments& arguments) {
  const Value equal = builder.And(EmitComparison<&ExpressionBuilder::Equal>(builder, arguments),
                                  builder.Not(builder.IsNull(arguments[1])));
  return builder.WithNull(builder.Convert(arguments[0], arguments.result_type()),
                          builder.Or(builder.IsNull(arguments[0]), equal));
}

std::optional<Signature> ResolveNullIf(CallTypes types) {
  std::optional<Signature> signature = ResolveComparison(types);
  if (signature) signature->result = signature->parameters[0];
  return signature;
}

// As in GROUP BY, two nans are not distinct.
Value EmitIsDistinct(ExpressionBuilder& builder, Arguments& arguments) {
  const Value left = arguments[0];
  const Value right = arguments[1];
  const Value left_is_nan = IsNan(builder, left);
  const Value both_nan = builder.And(left_is_nan, IsNan(builder, right));
  const Value same =
      builder.Or(CompareTrueValues(builder, &ExpressionBuilder::Equal, left, right), both_nan);
  const Value left_is_null = builder.IsNull(left);
  const Value right_is_null = builder.IsNull(right);
  return builder.Select(builder.Or(left_is_null, right_is_null),
                        builder.Xor(left_is_null, right_is_null), builder.Not(same));
}

template <bool Greatest>
Value EmitExtreme(ExpressionBuilder& builder, Arguments& arguments) {
  Value best = arguments[0];
  for (size_t index = 1; index < arguments.size(); ++index) {
    const Value next = arguments[index];
    const Value beats =
        Greatest ? SortsBefore(builder, best, next) : SortsBefore(builder, next, best);
    const Value wins = builder.And(beats, builder.Not(builder.IsNull(next)));
    best = builder.Select(builder.Or(builder.IsNull(best), wins), next, best);
  }
  return best;
}

ScalarFunction Operator(const char* name, const char* summary, Example example,
                        decltype(ScalarFunction::emit) emit) {
  return {
      .name = name,
      .notation = Notation::kInfix,
      .fewest_arguments = 2,
      .resolve = ResolveComparison,
      .takes = "two numbers, or two values of one type",
      .compares = true,
      .summary = summary,
      .example = std::move(example),
      .emit = emit,
  };
}

ScalarFunction Ordering(const char* name, const char* summary, Example example,
                        decltype(ScalarFunction::emit) emit) {
  ScalarFunction function = Operator(name, summary, std::move(example), emit);
  function.resolve = ResolveOrdering;
  function.takes += " other than arrays and JSON";
  return function;
}

const ScalarRegistration kEqual(Operator("=", "Equal. Also written `==`.",
                                         {.sql = "1 = 1.0", .yields = "true"},
                                         EmitComparison<&ExpressionBuilder::Equal>));

const ScalarRegistration kNotEqual(Operator("<>", "Not equal. Also written `!=`.",
                                            {.sql = "'a' <> 'A'", .yields = "true"}, EmitNotEqual));

const ScalarRegistration kLess(Ordering("<", "Less. Numbers compare by their true values.",
                                        {.sql = "INT32(-1) < UINT64(5)", .yields = "true"},
                                        EmitComparison<&ExpressionBuilder::Less>));

const ScalarRegistration kLessOrEqual(Ordering("<=", "Less or equal.",
                                               {.sql = "2 <= 2", .yields = "true"},
                                               EmitComparison<&ExpressionBuilder::LessOrEqual>));

const ScalarRegistration kGreater(Ordering(">", "Greater. Text compares byte by byte.",
                                           {.sql = "'b' > 'ab'", .yields = "true"},
                                           EmitComparison<&ExpressionBuilder::Less, 1, 0>));

const ScalarRegistration kGreaterOrEqual(
    Ordering(">=", "Greater or equal.", {.sql = "1 >= 2", .yields = "false"},
             EmitComparison<&ExpressionBuilder::LessOrEqual, 1, 0>));

const ScalarRegistration kIn({
    .name = "IN",
    .notation = Notation::kSyntax,
    .fewest_arguments = 2,
    .most_arguments = kAnyNumber,
    .resolve = ResolveComparison,
    .takes = "numbers, or values of one type",
    .nulls = Nulls::kCustom,
    .compares = true,
    .summary = "Whether a value equals one in the list.",
    .example = {.sql = "2 IN (1, 2, 3)", .yields = "true"},
    .emit = EmitIn,
});

const ScalarRegistration kNullIf({
    .name = "NULLIF",
    .fewest_arguments = 2,
    .resolve = ResolveNullIf,
    .takes = "two numbers, or two values of one type",
    .nulls = Nulls::kPossible,
    .compares = true,
    .summary = "NULL if the two are equal, else the first.",
    .example = {.sql = "NULLIF(0, 0) IS NULL", .yields = "true"},
    .emit = EmitNullIf,
});

const ScalarRegistration kIsDistinct({
    .name = "IS DISTINCT FROM",
    .notation = Notation::kInfix,
    .fewest_arguments = 2,
    .resolve = ResolveComparison,
    .takes = "two numbers, or two values of one type",
    .nulls = Nulls::kNever,
    .compares = true,
    .summary = "Like `<>`, but NULL and nan are values like any other.",
    .example = {.sql = "NULL IS NOT DISTINCT FROM NULL", .yields = "true"},
    .emit = EmitIsDistinct,
});

const ScalarRegistration kGreatest({
    .name = "GREATEST",
    .most_arguments = kAnyNumber,
    .resolve = ResolveExtreme,
    .takes = "values that fit one type other than arrays and JSON",
    .nulls = Nulls::kIfAll,
    .summary = "The greatest of the arguments that are not NULL.",
    .example = {.sql = "GREATEST(1, NULL, 3)", .yields = "3"},
    .emit = EmitExtreme<true>,
});

const ScalarRegistration kLeast({
    .name = "LEAST",
    .most_arguments = kAnyNumber,
    .resolve = ResolveExtreme,
    .takes = "values that fit one type other than arrays and JSON",
    .nulls = Nulls::kIfAll,
    .summary = "The least of the arguments that are not NULL.",
    .example = {.sql = "LEAST(1, NULL, 3)", .yields = "1"},
    .emit = EmitExtreme<false>,
});

}  // namespace
}  // namespace nes
