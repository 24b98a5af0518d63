// Three-valued logic, and the functions that choose between values.
#include <algorithm>
#include <vector>

#include "nes-functions/idioms.h"
#include "nes-functions/scalar_function.h"
#include "nes-functions/type_rules.h"

namespace nes {
namespace {

bool IsCondition(Type type) { return type == Type::kBoolean || type == Type::kNull; }

std::optional<Signature> ResolveLogic(CallTypes types) {
  if (!std::ranges::all_of(types.arguments, IsCondition)) return std::nullopt;
  return Signature{.parameters = std::vector(types.arguments.size(), Type::kBoolean),
                   .result = Type::kBoolean};
}

std::optional<Signature> ResolveNullTest(CallTypes types) {
  return Signature{.parameters = {types.arguments[0]}, .result = Type::kBoolean};
}

// The arguments are pairs of a condition and a result, and then the result for ELSE.
std::optional<Signature> ResolveCase(CallTypes types) {
  const size_t count = types.arguments.size();
  if (count % 2 == 0) return std::nullopt;
  std::vector<Type> results = {types.arguments.back()};
  for (size_t index = 0; index + 1 < count; index += 2) {
    if (!IsCondition(types.arguments[index])) return std::nullopt;
    results.push_back(types.arguments[index + 1]);
  }
  const std::optional<Type> common = CommonType(results);
  if (!common) return std::nullopt;
  Signature signature{.parameters = std::vector(count, *common), .result = *common};
  for (size_t index = 0; index + 1 < count; index += 2)
    signature.parameters[index] = Type::kBoolean;
  return signature;
}

// AND and OR are one function but for the value that decides the result: FALSE or TRUE.
template <bool Deciding>
Value EmitJunction(ExpressionBuilder& builder, Arguments& arguments) {
  Value decided = builder.Boolean(false);
  Value unknown = builder.Boolean(false);
  for (size_t index = 0; index < arguments.size(); ++index) {
    const Value operand = arguments.OnlyIf(builder.Not(decided), index);
    const Value is_null = builder.IsNull(operand);
    const Value decides = builder.Equal(operand, builder.Boolean(Deciding));
    decided = builder.Or(decided, builder.And(decides, builder.Not(is_null)));
    unknown = builder.Or(unknown, is_null);
  }
  return builder.WithNull(builder.Equal(decided, builder.Boolean(Deciding)),
                          builder.And(unknown, builder.Not(decided)));
}

Value EmitCoalesce(ExpressionBuilder& builder, Arguments& arguments) {
  Value result = arguments[0];
  for (size_t index = 1; index < arguments.size(); ++index) {
    const Value missing = builder.IsNull(result);
    result = builder.Select(missing, arguments.OnlyIf(missing, index), result);
  }
  return result;
}

Value EmitCase(ExpressionBuilder& builder, Arguments& arguments) {
  Value open = builder.Boolean(true);
  Value result = builder.Literal(Constant::Null(arguments.result_type()));
  for (size_t index = 0; index + 1 < arguments.size(); index += 2) {
    const Value taken = builder.And(open, Holds(builder, arguments.OnlyIf(open, index)));
    result = builder.Select(taken, arguments.OnlyIf(taken, index + 1), result);
    open = builder.And(open, builder.Not(taken));
  }
  return builder.Select(open, arguments.OnlyIf(open, arguments.size() - 1), result);
}

template <bool Deciding>
ScalarFunction Junction(const char* name, const char* summary, const Example& example) {
  return {
      .name = name,
      .notation = Notation::kInfix,
      .fewest_arguments = 2,
      .most_arguments = kAnyNumber,
      .resolve = ResolveLogic,
      .takes = "conditions, such as `x > 0`",
      .nulls = Nulls::kCustom,
      .summary = summary,
      .example = example,
      .emit = EmitJunction<Deciding>,
  };
}

const ScalarRegistration kAnd(
    Junction<false>("AND", "FALSE if a side is FALSE, else NULL if a side is NULL, else TRUE.",
                    {.sql = "NULL AND FALSE", .yields = "false"}));

const ScalarRegistration kOr(
    Junction<true>("OR", "TRUE if a side is TRUE, else NULL if a side is NULL, else FALSE.",
                   {.sql = "NULL OR TRUE", .yields = "true"}));

const ScalarRegistration kNot({
    .name = "NOT",
    .notation = Notation::kPrefix,
    .resolve = ResolveLogic,
    .takes = "a condition, such as `x > 0`",
    .summary = "The opposite. Also written `!`.",
    .example = {.sql = "NOT 1 > 2", .yields = "true"},
    .emit = [](ExpressionBuilder& builder,
               Arguments& arguments) { return builder.Not(arguments[0]); },
});

const ScalarRegistration kIsNull({
    .name = "ISNULL",
    .resolve = ResolveNullTest,
    .takes = "one value",
    .nulls = Nulls::kNever,
    .summary = "Whether a value is NULL. Also written `x IS NULL`.",
    .example = {.sql = "1 IS NOT NULL", .yields = "true"},
    .emit = [](ExpressionBuilder& builder,
               Arguments& arguments) { return builder.IsNull(arguments[0]); },
});

const ScalarRegistration kIsTrue({
    .name = "IS TRUE",
    .notation = Notation::kSyntax,
    .resolve = ResolveLogic,
    .takes = "a condition, such as `x > 0`",
    .nulls = Nulls::kNever,
    .summary = "Whether a condition is TRUE, rather than FALSE or NULL. Likewise `IS FALSE`.",
    .example = {.sql = "NULL IS NOT TRUE", .yields = "true"},
    .emit = [](ExpressionBuilder& builder,
               Arguments& arguments) { return Holds(builder, arguments[0]); },
});

const ScalarRegistration kCoalesce({
    .name = "COALESCE",
    .aliases = {"IFNULL"},
    .most_arguments = kAnyNumber,
    .resolve = ResolveToCommonType,
    .takes = "values that fit one type",
    .nulls = Nulls::kIfAll,
    .summary = "The first argument that is not NULL.",
    .example = {.sql = "COALESCE(NULL, 2, 3)", .yields = "2"},
    .emit = EmitCoalesce,
});

const ScalarRegistration kCase({
    .name = "CASE",
    .notation = Notation::kSyntax,
    .fewest_arguments = 3,
    .most_arguments = kAnyNumber,
    .resolve = ResolveCase,
    .takes = "conditions after WHEN, and results that fit one type",
    .nulls = Nulls::kCustom,
    .summary = "The result for the first condition that holds. Without ELSE, NULL if none does.",
    .example = {.sql = "CASE WHEN 1 > 2 THEN 'high' ELSE 'low' END", .yields = "low"},
    .emit = EmitCase,
});

const ScalarRegistration kIf({
    .name = "IF",
    .fewest_arguments = 3,
    .resolve = ResolveCase,
    .takes = "a condition and two results that fit one type",
    .nulls = Nulls::kCustom,
    .summary = "The second argument if the first is TRUE, else the third.",
    .example = {.sql = "IF(1 > 2, 'high', 'low')", .yields = "low"},
    .emit = EmitCase,
});

}  // namespace
}  // namespace nes
