#include "nes-common/time/window.h"
#include "nes-functions/scalar_function.h"

namespace nes {
namespace {

std::optional<Signature> ResolveTicks(CallTypes types) {
  if (!IsTimeType(types.arguments[0])) return std::nullopt;
  return Signature{.parameters = {types.arguments[0]}, .result = Type::kInt64};
}

// The binder passes this to aggregates that go by time. SQL cannot call it, so it has no example.
const ScalarRegistration kTicks({
    .name = "TICKS",
    .notation = Notation::kSyntax,
    .resolve = ResolveTicks,
    .takes = "a window's time",
    .nulls = Nulls::kNever,  // A row without a time is in no window.
    .summary = "A time as the number that windows work with.",
    .emit = [](ExpressionBuilder& builder,
               Arguments& arguments) { return builder.Convert(arguments[0], Type::kInt64); },
});

}  // namespace
}  // namespace nes
