// How strong a signal is, and where it is strongest.
#include <cmath>

#include "nes-functions/aggregate_function.h"
#include "nes-functions/idioms.h"
#include "nes-functions/native/numbers.h"

namespace nes {
namespace {

std::optional<AggregateSignature> ResolveRms(absl::Span<const Type> arguments) {
  if (arguments.size() != 1 || !AreNumbers(arguments)) return std::nullopt;
  return AggregateSignature{.state = {Type::kFloat64, Type::kFloat64}, .result = Type::kFloat64};
}

State LiftRms(ExpressionBuilder& builder, absl::Span<const Value> arguments) {
  const Value number = builder.Convert(arguments[0], Type::kFloat64);
  return {builder.Multiply(number, number), builder.Number(Type::kFloat64, 1)};
}

State CombineRms(ExpressionBuilder& builder, const State& left, const State& right) {
  return {builder.Add(left[0], right[0]), builder.Add(left[1], right[1])};
}

Value LowerRms(ExpressionBuilder& builder, const State& state) {
  return builder.Call(FromLibrary<double>("sqrt", ::sqrt), {builder.Divide(state[0], state[1])});
}

std::optional<double> RmsOfArray(Numbers samples) {
  double squares = 0;
  double count = 0;
  for (size_t index = 0; index < samples.size(); ++index) {
    if (samples.IsNull(index)) continue;
    squares += samples[index] * samples[index];
    ++count;
  }
  return count == 0 ? std::nullopt : std::optional(std::sqrt(squares / count));
}

template <typename Beats>
std::optional<int64_t> FindPosition(Numbers values) {
  std::optional<size_t> best;
  for (size_t index = 0; index < values.size(); ++index) {
    if (!std::isnan(values[index]) && (!best || Beats()(values[index], values[*best])))
      best = index;
  }
  return best ? std::optional<int64_t>(*best + 1) : std::nullopt;
}

const AggregateRegistration kRms({
    .name = "RMS",
    .resolve = ResolveRms,
    .takes = "one number. For an array there is ARRAY_RMS",
    .summary = "The root of the mean square, as FLOAT64.",
    .lift = LiftRms,
    .combine = CombineRms,
    .lower = LowerRms,
});

const ScalarRegistration kArrayRms(Native<RmsOfArray>({
    .name = "ARRAY_RMS",
    .takes = "an array of numbers",
    .summary = "The root of the mean square of the elements that are not NULL.",
    .example = {.sql = "ARRAY_RMS([1, -7])", .yields = "5.0"},
}));

const ScalarRegistration kArgmax(Native<FindPosition<std::greater<>>>({
    .name = "ARGMAX",
    .takes = "an array of numbers, such as [a, b, c]",
    .summary =
        "The position of the first greatest element, counting from 1. It passes over NULL and nan.",
    .example = {.sql = "ARGMAX([0.2, 0.7, 0.1])", .yields = "2"},
}));

const ScalarRegistration kArgmin(Native<FindPosition<std::less<>>>({
    .name = "ARGMIN",
    .takes = "an array of numbers, such as [a, b, c]",
    .summary = "The same for the least.",
    .example = {.sql = "ARGMIN([0.2, 0.7, 0.1])", .yields = "3"},
}));

}  // namespace
}  // namespace nes
