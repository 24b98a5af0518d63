// The aggregates that keep one row's values. The first is the result, and any others rank the rows.
// The result itself breaks ties, so that the order in which rows arrive never matters.

#include "nes-functions/aggregate_function.h"
#include "nes-functions/idioms.h"
#include "nes-functions/type_rules.h"

namespace nes {
namespace {

template <size_t Count>
std::optional<AggregateSignature> ResolveExtreme(absl::Span<const Type> arguments) {
  if (arguments.size() != Count || IsNested(arguments.back())) return std::nullopt;
  return AggregateSignature{.state = {arguments.begin(), arguments.end()}, .result = arguments[0]};
}

std::optional<AggregateSignature> ResolveCondition(absl::Span<const Type> arguments) {
  if (arguments.size() != 1 || arguments[0] != Type::kBoolean) return std::nullopt;
  return ResolveExtreme<1>(arguments);
}

State LiftExtreme(ExpressionBuilder& /*builder*/, absl::Span<const Value> arguments) {
  return {arguments.begin(), arguments.end()};
}

Value RanksBefore(ExpressionBuilder& builder, const State& one, const State& other) {
  Value before = SortsBefore(builder, one[0], other[0]);
  for (size_t part = one.size() - 1; part > 0; --part) {
    const Value not_after = builder.Not(SortsBefore(builder, other[part], one[part]));
    const Value by_tie = builder.And(not_after, before);
    before = builder.Or(SortsBefore(builder, one[part], other[part]), by_tie);
  }
  return before;
}

State Choose(ExpressionBuilder& builder, Value condition, const State& if_true,
             const State& if_false) {
  State chosen;
  for (size_t part = 0; part < if_true.size(); ++part) {
    chosen.push_back(builder.Select(condition, if_true[part], if_false[part]));
  }
  return chosen;
}

State KeepLeast(ExpressionBuilder& builder, const State& left, const State& right) {
  return Choose(builder, RanksBefore(builder, right, left), right, left);
}

State KeepGreatest(ExpressionBuilder& builder, const State& left, const State& right) {
  return Choose(builder, RanksBefore(builder, left, right), right, left);
}

const AggregateRegistration kMinimum({
    .name = "MIN",
    .resolve = ResolveExtreme<1>,
    .takes = "one value other than an array or JSON",
    .summary = "The least value.",
    .lift = LiftExtreme,
    .combine = KeepLeast,
});

const AggregateRegistration kMaximum({
    .name = "MAX",
    .resolve = ResolveExtreme<1>,
    .takes = "one value other than an array or JSON",
    .summary = "The greatest value. nan is greater than any number.",
    .lift = LiftExtreme,
    .combine = KeepGreatest,
});

const AggregateRegistration kAll({
    .name = "BOOL_AND",
    .resolve = ResolveCondition,
    .takes = "one condition",
    .summary = "Whether the condition is TRUE in every row in which it is not NULL.",
    .lift = LiftExtreme,
    .combine = KeepLeast,
});

const AggregateRegistration kAny({
    .name = "BOOL_OR",
    .resolve = ResolveCondition,
    .takes = "one condition",
    .summary = "Whether the condition is TRUE in any row.",
    .lift = LiftExtreme,
    .combine = KeepGreatest,
});

const AggregateRegistration kAtMinimum({
    .name = "ARG_MIN",
    .aliases = {"MIN_BY"},
    .resolve = ResolveExtreme<2>,
    .takes = "a value and what to rank by, which is no array or JSON",
    .summary = "The value in the row that ranks least; of several, the least.",
    .lift = LiftExtreme,
    .combine = KeepLeast,
});

const AggregateRegistration kAtMaximum({
    .name = "ARG_MAX",
    .aliases = {"MAX_BY"},
    .resolve = ResolveExtreme<2>,
    .takes = "a value and what to rank by, which is no array or JSON",
    .summary = "The value in the row that ranks greatest; of several, the greatest.",
    .lift = LiftExtreme,
    .combine = KeepGreatest,
});

const AggregateRegistration kFirst({
    .name = "FIRST",
    .resolve = ResolveExtreme<3>,
    .takes = "one value",
    .is_ordered = true,
    .summary = "The earliest value that is not NULL, in event time.",
    .lift = LiftExtreme,
    .combine = KeepLeast,
});

const AggregateRegistration kLast({
    .name = "LAST",
    .resolve = ResolveExtreme<3>,
    .takes = "one value",
    .is_ordered = true,
    .summary = "The latest value that is not NULL, in event time.",
    .lift = LiftExtreme,
    .combine = KeepGreatest,
});

}  // namespace
}  // namespace nes
