// Exact quantiles. The state holds every value as a double and, for QUANTILE, the fraction.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include "nes-functions/aggregate_function.h"
#include "nes-functions/native/native_function.h"
#include "nes-functions/nested/element_order.h"

namespace nes {
namespace {

template <size_t Count>
std::optional<AggregateSignature> ResolveQuantile(absl::Span<const Type> arguments) {
  if (arguments.size() != Count || !AreNumbers(arguments)) return std::nullopt;
  AggregateSignature signature{.state = {Type::kText}, .result = Type::kFloat64};
  signature.state.resize(Count, Type::kFloat64);
  return signature;
}

bool IsFraction(double number) { return number >= 0 && number <= 1; }

absl::Status CheckFraction(Literals literals) {
  if (literals.size() != 2) return absl::OkStatus();  // Resolving says what is wrong.
  if (const Constant* given = literals[1]; given != nullptr && IsNumber(given->type)) {
    if (IsFloat(given->type) ? IsFraction(given->AsDouble()) : given->bits <= 1) {
      return absl::OkStatus();
    }
  }
  return InvalidInput("QUANTILE takes a constant from 0 to 1 after its value, such as 0.95.");
}

void PackDouble(NativeCall& call) {
  if (char* bytes = call.AllocateResult(sizeof(double))) {
    std::memcpy(bytes, call.arguments[0].data(), sizeof(double));
  }
}

State LiftQuantile(ExpressionBuilder& builder, absl::Span<const Value> arguments) {
  const NativeFunction pack{.result = Type::kText, .run = PackDouble};
  State state = {builder.Call(pack, {builder.Convert(arguments[0], Type::kFloat64)})};
  if (arguments.size() > 1) state.push_back(builder.Convert(arguments[1], Type::kFloat64));
  return state;
}

double Quantile(absl::string_view packed, double fraction) {
  std::vector<double> values(packed.size() / sizeof(double));
  if (values.empty() || !IsFraction(fraction)) return std::numeric_limits<double>::quiet_NaN();
  std::memcpy(values.data(), packed.data(), values.size() * sizeof(double));
  const double rank = fraction * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<ptrdiff_t>(rank);
  std::nth_element(values.begin(), below, values.end(), ElementPrecedes<double>);
  const double weight = rank - std::floor(rank);
  if (weight == 0) return *below;
  const double above = *std::min_element(below + 1, values.end(), ElementPrecedes<double>);
  if (above == *below) return above;
  const double from_below = (1 - weight) * *below;
  const double from_above = weight * above;
  return from_below + from_above;
}

Value LowerQuantile(ExpressionBuilder& builder, const State& state) {
  const Value fraction =
      state.size() > 1 ? state[1] : builder.Literal(Constant::Float(Type::kFloat64, 0.5));
  return CallNative<Quantile>(builder, {state[0], fraction});
}

const AggregateRegistration kMedian({
    .name = "MEDIAN",
    .resolve = ResolveQuantile<1>,
    .takes = "one number",
    .summary = "The middle value, or the mean of the middle two, as FLOAT64. It keeps every value "
               "until the window closes.",
    .lift = LiftQuantile,
    .collection = Collection(),
    .lower = LowerQuantile,
});

const AggregateRegistration kQuantile({
    .name = "QUANTILE",
    .aliases = {"QUANTILE_CONT"},
    .resolve = ResolveQuantile<2>,
    .check = CheckFraction,
    .takes = "a number and a constant from 0 to 1",
    .summary = "The value that far through the sorted values, interpolated between neighbours, as "
               "FLOAT64. It keeps every value until the window closes.",
    .lift = LiftQuantile,
    .collection = Collection(),
    .lower = LowerQuantile,
});

}  // namespace
}  // namespace nes
