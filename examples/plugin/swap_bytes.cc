// A function. It is compiled into the query's loop like a built-in one, and the engine deals with
// NULL.
#include "nes-plugin/plugin.h"

namespace nes {
namespace {

std::optional<Signature> ResolveSwap(CallTypes types) {
  if (types.arguments[0] != Type::kUInt16) return std::nullopt;
  return Signature{.parameters = {Type::kUInt16}, .result = Type::kUInt16};
}

Value EmitSwap(ExpressionBuilder& builder, Arguments& arguments) {
  const Value word = arguments[0];
  const Value byte = builder.Number(Type::kUInt16, 256);
  return builder.Or(builder.Multiply(word, byte), builder.Divide(word, byte));
}

const ScalarRegistration kSwapBytes({
    .name = "SWAP_BYTES",
    .resolve = ResolveSwap,
    .takes = "one UINT16",
    .summary = "The register of a device that puts the low byte first.",
    .emit = EmitSwap,
});

}  // namespace
}  // namespace nes
