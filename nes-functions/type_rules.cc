#include "nes-functions/type_rules.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"

#include "nes-common/status.h"

namespace nes {
namespace {

Type Promote(Type type) { return WidthOf(type) < 4 ? Type::kInt32 : type; }

std::optional<Type> CommonTypeOfTwo(Type left, Type right) {
  if (left == right || right == Type::kNull) return left;
  if (left == Type::kNull) return right;
  if (IsTextual(left) && IsTextual(right)) return Type::kText;
  if (IsArray(left) && IsArray(right)) {
    const std::optional<Type> element = CommonTypeOfTwo(ElementOf(left), ElementOf(right));
    return element ? std::optional(ArrayOf(*element)) : std::nullopt;
  }
  if (!IsNumber(left) || !IsNumber(right)) return std::nullopt;
  if (IsFloat(left) || IsFloat(right)) return Type::kFloat64;
  if (IsSignedInteger(left) == IsSignedInteger(right)) {
    return WidthOf(left) > WidthOf(right) ? left : right;
  }
  if (left == Type::kUInt64 || right == Type::kUInt64) return std::nullopt;
  return Type::kInt64;
}

}  // namespace

bool AreNumbers(absl::Span<const Type> types) {
  return std::ranges::all_of(types,
                             [](Type type) { return IsNumber(type) || type == Type::kNull; });
}

bool AreIntegers(absl::Span<const Type> types) {
  return AreNumbers(types) && std::ranges::none_of(types, IsFloat);
}

Type ArithmeticType(Type left, Type right) {
  if (left == Type::kFloat64 || right == Type::kFloat64) return Type::kFloat64;
  if (left == Type::kFloat32 || right == Type::kFloat32) return Type::kFloat32;
  left = Promote(left);
  right = Promote(right);
  if (WidthOf(left) != WidthOf(right)) return WidthOf(left) > WidthOf(right) ? left : right;
  return IsUnsignedInteger(left) ? left : right;
}

std::optional<Type> CommonType(absl::Span<const Type> types) {
  // With a float among them, the integers need no common type of their own.
  const bool mixed = std::ranges::any_of(types, IsFloat) && std::ranges::any_of(types, IsInteger);
  std::optional<Type> common = mixed ? Type::kFloat64 : Type::kNull;
  for (const Type type : types) {
    if (common) common = CommonTypeOfTwo(*common, type);
  }
  return common;
}

std::optional<Signature> ResolveToCommonType(CallTypes types) {
  const std::optional<Type> common = CommonType(types.arguments);
  if (!common) return std::nullopt;
  return Signature{.parameters = std::vector(types.arguments.size(), *common), .result = *common};
}

std::optional<Type> ElementTypeOf(Type argument) {
  if (argument == Type::kNull) return Type::kNull;
  return IsArray(argument) ? std::optional(ElementOf(argument)) : std::nullopt;
}

Type WidestOfKind(Type type) {
  if (IsFloat(type)) return Type::kFloat64;
  return IsUnsignedInteger(type) ? Type::kUInt64 : Type::kInt64;
}

absl::Status WrongArguments(absl::string_view function, absl::string_view takes,
                            absl::Span<const Type> given) {
  const std::string names = absl::StrJoin(
      given.subspan(0, 8), ", ", [](std::string* output, Type type) { *output += NameOf(type); });
  const bool mixes_text =
      std::ranges::count(given, Type::kText) > 0 &&
      !std::ranges::all_of(given, [](Type type) { return type == Type::kText; });
  return InvalidInput("`%s` takes %s, but got %s.%s", function, takes,
                      given.empty() ? "nothing" : names,
                      mixes_text ? " Put quotes around text and none around numbers, or convert "
                                   "with CAST(x AS type)."
                                 : "");
}

}  // namespace nes
