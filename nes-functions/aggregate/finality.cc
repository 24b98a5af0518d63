#include "nes-functions/aggregate/finality.h"

#include "nes-functions/aggregate_function.h"

namespace nes {
namespace {

const AggregateRegistration kFinality({
    .name = kIsFinal,
    .resolve = [](absl::Span<const Type> arguments) -> std::optional<AggregateSignature> {
      if (!arguments.empty()) return std::nullopt;
      return AggregateSignature{.state = {Type::kBoolean}, .result = Type::kBoolean};
    },
    .takes = "no arguments",
    .skips_nulls = false,
    .summary = "FALSE in the early rows of `report_every`, and else TRUE.",
    .lift = [](ExpressionBuilder& builder,
               absl::Span<const Value> /*arguments*/) { return State{builder.Boolean(false)}; },
    .combine = [](ExpressionBuilder& builder, const State& left,
                  const State& right) { return State{builder.Or(left[0], right[0])}; },
    .lower = [](ExpressionBuilder& builder, const State& state) { return builder.Not(state[0]); },
});

}  // namespace
}  // namespace nes
