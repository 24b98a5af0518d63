#include "nes-functions/scalar/order_key.h"

#include <algorithm>
#include <vector>

#include "nes-functions/native/native_call.h"
#include "nes-functions/scalar_function.h"

namespace nes {
namespace {

bool IsPart(Type type) {
  return type == Type::kInt64 || type == Type::kUInt64 || type == Type::kText;
}

// The most significant byte comes first, and negative numbers come before the others.
char* WritePart(Type type, const Word& part, char* key) {
  if (type == Type::kText) return std::ranges::copy(FromWord<Text>(part).view(), key).out;
  const uint64_t bits = FromWord<uint64_t>(part) ^ (type == Type::kInt64 ? uint64_t{1} << 63 : 0);
  for (int shift = 56; shift >= 0; shift -= 8) *key++ = static_cast<char>(bits >> shift);
  return key;
}

std::optional<Signature> ResolveOrderKey(CallTypes types) {
  if (!std::ranges::all_of(types.arguments, IsPart)) return std::nullopt;
  return Signature{.parameters = {types.arguments.begin(), types.arguments.end()},
                   .result = Type::kText};
}

// The binder refines a row's position with this. SQL cannot call it, so it has no example.
const ScalarRegistration kOrderKey({
    .name = "ORDER_KEY",
    .notation = Notation::kSyntax,
    .fewest_arguments = 2,
    .resolve = ResolveOrderKey,
    .takes = "a position and an ordinal",
    .summary = "A text that sorts by the first argument, then by the second.",
    .emit =
        [](ExpressionBuilder& builder, Arguments& arguments) {
          return EmitOrderKey(builder, {arguments[0], arguments[1]});
        },
});

}  // namespace

Value EmitOrderKey(ExpressionBuilder& builder, absl::Span<const Value> parts) {
  std::vector<Type> types(parts.size());
  std::ranges::transform(parts, types.begin(), &Value::type);
  const auto run = [types](NativeCall& call) {
    size_t size = 0;
    for (size_t index = 0; index < types.size(); ++index) {
      size += types[index] == Type::kText ? FromWord<Text>(call.arguments[index]).size
                                          : sizeof(uint64_t);
    }
    char* key = call.AllocateResult(size);
    for (size_t index = 0; key != nullptr && index < types.size(); ++index) {
      key = WritePart(types[index], call.arguments[index], key);
    }
  };
  return builder.Call(NativeFunction{.result = Type::kText, .run = run}, parts);
}

}  // namespace nes
