// The aggregates whose states add up.
#include "nes-functions/aggregate_function.h"
#include "nes-functions/type_rules.h"

namespace nes {
namespace {

State AddStates(ExpressionBuilder& builder, const State& left, const State& right) {
  State sum;
  for (size_t index = 0; index < left.size(); ++index) {
    sum.push_back(builder.Add(left[index], right[index]));
  }
  return sum;
}

bool IsOneNumber(absl::Span<const Type> arguments) {
  return arguments.size() == 1 && AreNumbers(arguments);
}

std::optional<AggregateSignature> ResolveCount(absl::Span<const Type> arguments) {
  if (arguments.size() > 1) return std::nullopt;
  return AggregateSignature{.state = {Type::kUInt64}, .result = Type::kUInt64};
}

State LiftCount(ExpressionBuilder& builder, absl::Span<const Value> arguments) {
  const Value counts =
      arguments.empty() ? builder.Boolean(true) : builder.Not(builder.IsNull(arguments[0]));
  return {builder.Convert(counts, Type::kUInt64)};
}

Type SumTypeOf(Type type) { return type == Type::kInterval ? type : WidestOfKind(type); }

std::optional<AggregateSignature> ResolveSum(absl::Span<const Type> arguments) {
  const bool is_interval = arguments.size() == 1 && arguments[0] == Type::kInterval;
  if (!IsOneNumber(arguments) && !is_interval) return std::nullopt;
  const Type type = SumTypeOf(arguments[0]);
  return AggregateSignature{.state = {type}, .result = type};
}

State LiftSum(ExpressionBuilder& builder, absl::Span<const Value> arguments) {
  return {builder.Convert(arguments[0], SumTypeOf(arguments[0].type))};
}

std::optional<AggregateSignature> ResolveAverage(absl::Span<const Type> arguments) {
  if (!IsOneNumber(arguments)) return std::nullopt;
  return AggregateSignature{.state = {Type::kFloat64, Type::kInt64}, .result = Type::kFloat64};
}

State LiftAverage(ExpressionBuilder& builder, absl::Span<const Value> arguments) {
  return {builder.Convert(arguments[0], Type::kFloat64), builder.Number(Type::kInt64, 1)};
}

Value LowerAverage(ExpressionBuilder& builder, const State& state) {
  return builder.Divide(state[0], builder.Convert(state[1], Type::kFloat64));
}

// The state is that of the weights' average.
Value LowerSeenShare(ExpressionBuilder& builder, const State& state) {
  return builder.Divide(builder.Convert(state[1], Type::kFloat64), state[0]);
}

const AggregateRegistration kCount({
    .name = "COUNT",
    .resolve = ResolveCount,
    .takes = "one value or *",
    .skips_nulls = false,
    .summary = "The number of values that are not NULL or, as `COUNT(*)`, of rows. UINT64.",
    .lift = LiftCount,
    .combine = AddStates,
});

const AggregateRegistration kSum({
    .name = "SUM",
    .resolve = ResolveSum,
    .takes = "one number",
    .summary = "The sum, as INT64, UINT64 or FLOAT64. It also adds up INTERVALs.",
    .lift = LiftSum,
    .combine = AddStates,
});

const AggregateRegistration kAverage({
    .name = "AVG",
    .resolve = ResolveAverage,
    .takes = "one number",
    .summary = "The mean, as FLOAT64.",
    .lift = LiftAverage,
    .combine = AddStates,
    .lower = LowerAverage,
});

const AggregateRegistration kSeenShare({
    .name = "SEEN_SHARE",
    .resolve = ResolveAverage,
    .takes = "no arguments",
    .is_weighted = true,
    .summary = "The share of their sources' rows that was kept when the group's rows were read. It "
               "is 1 unless the query has shed some. FLOAT64.",
    .lift = LiftAverage,
    .combine = AddStates,
    .lower = LowerSeenShare,
});

}  // namespace
}  // namespace nes
