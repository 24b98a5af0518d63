#include "nes-functions/aggregate_function.h"

namespace nes {
namespace {

std::optional<AggregateSignature> ResolveExtreme(absl::Span<const Type> arguments) {
  if (arguments.size() != 1) return std::nullopt;
  return AggregateSignature{.state = {arguments[0]}, .result = arguments[0]};
}

State LiftExtreme(ExpressionBuilder& /*builder*/, absl::Span<const Value> arguments) {
  return {arguments[0]};
}

// nan sorts last. Were it unordered, the result would depend on the order of the rows.
Value SortsBefore(ExpressionBuilder& builder, Value left, Value right) {
  const Value less = builder.Less(left, right);
  if (!IsFloat(left.type)) return less;
  return builder.Or(less, builder.Not(builder.Equal(right, right)));
}

State KeepLeast(ExpressionBuilder& builder, const State& left, const State& right) {
  return {builder.Select(SortsBefore(builder, right[0], left[0]), right[0], left[0])};
}

State KeepGreatest(ExpressionBuilder& builder, const State& left, const State& right) {
  return {builder.Select(SortsBefore(builder, left[0], right[0]), right[0], left[0])};
}

const AggregateRegistration kMinimum({
    .name = "MIN",
    .resolve = ResolveExtreme,
    .takes = "one value",
    .summary = "The least value, of any type.",
    .lift = LiftExtreme,
    .combine = KeepLeast,
});

const AggregateRegistration kMaximum({
    .name = "MAX",
    .resolve = ResolveExtreme,
    .takes = "one value",
    .summary = "The greatest value, of any type. nan is greater than any number.",
    .lift = LiftExtreme,
    .combine = KeepGreatest,
});

}  // namespace
}  // namespace nes
