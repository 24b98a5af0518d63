// Variance and standard deviation. The state is the count, the mean and the sum of squared
// distances from it, combined as by Chan, Golub and LeVeque. Unlike a sum of squares, this loses
// nothing when the values are large and close together.
#include <cmath>
#include <string>
#include <vector>

#include "nes-functions/aggregate_function.h"
#include "nes-functions/idioms.h"
#include "nes-functions/type_rules.h"

namespace nes {
namespace {

enum Part : uint8_t { kCount, kMean, kSquares };

std::optional<AggregateSignature> ResolveSpread(absl::Span<const Type> arguments) {
  if (arguments.size() != 1 || !AreNumbers(arguments)) return std::nullopt;
  return AggregateSignature{.state = std::vector(3, Type::kFloat64), .result = Type::kFloat64};
}

State LiftSpread(ExpressionBuilder& builder, absl::Span<const Value> arguments) {
  const Value number = builder.Convert(arguments[0], Type::kFloat64);
  // The difference is zero, or nan for a number that is not finite.
  return {builder.Number(Type::kFloat64, 1), number, builder.Subtract(number, number)};
}

State CombineSpread(ExpressionBuilder& builder, const State& left, const State& right) {
  const Value count = builder.Add(left[kCount], right[kCount]);
  const Value gap = builder.Subtract(right[kMean], left[kMean]);
  const Value step = builder.Multiply(gap, builder.Divide(right[kCount], count));
  const Value between = builder.Multiply(builder.Multiply(gap, step), left[kCount]);
  const Value within = builder.Add(left[kSquares], right[kSquares]);
  return {count, builder.Add(left[kMean], step), builder.Add(within, between)};
}

template <bool OfSample, bool TakesRoot>
Value LowerSpread(ExpressionBuilder& builder, const State& state) {
  const Value one = builder.Number(Type::kFloat64, 1);
  const Value freedom = OfSample ? builder.Subtract(state[kCount], one) : state[kCount];
  Value result = builder.Divide(state[kSquares], freedom);
  if (TakesRoot) result = builder.Call(FromLibrary<double>("sqrt", ::sqrt), {result});
  return OfSample ? builder.WithNull(result, builder.Less(freedom, one)) : result;
}

template <bool OfSample, bool TakesRoot>
AggregateFunction Spread(const char* name, const std::vector<std::string>& aliases,
                         const char* summary) {
  return {
      .name = name,
      .aliases = aliases,
      .resolve = ResolveSpread,
      .takes = "one number",
      .lowers_to_null = OfSample,
      .summary = summary,
      .lift = LiftSpread,
      .combine = CombineSpread,
      .lower = LowerSpread<OfSample, TakesRoot>,
  };
}

const AggregateRegistration kDeviation(Spread<true, true>(
    "STDDEV", {"STDDEV_SAMP"}, "The standard deviation of a sample. NULL for a single value."));

const AggregateRegistration kVariance(Spread<true, false>(
    "VARIANCE", {"VAR_SAMP"}, "The variance of a sample. NULL for a single value."));

const AggregateRegistration kPopulationDeviation(
    Spread<false, true>("STDDEV_POP", {}, "The standard deviation of a whole population."));

const AggregateRegistration kPopulationVariance(
    Spread<false, false>("VAR_POP", {}, "The variance of a whole population."));

}  // namespace
}  // namespace nes
