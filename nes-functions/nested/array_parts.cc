// The functions that count, pick and find an array's elements. Positions count from 1.
#include <algorithm>
#include <cstdint>
#include <iterator>

#include "nes-common/data/type_dispatch.h"
#include "nes-functions/idioms.h"
#include "nes-functions/nested/array_call.h"
#include "nes-functions/type_rules.h"

namespace nes {
namespace {

// For an array and any number of positions. The result is the array's type.
std::optional<Signature> ResolvePositions(CallTypes types) {
  const std::optional<Type> element = ElementTypeOf(types.arguments[0]);
  const absl::Span<const Type> positions = types.arguments.subspan(1);
  if (!element || !AreIntegers(positions)) return std::nullopt;
  Signature signature{.parameters = {ArrayOf(*element)}, .result = ArrayOf(*element)};
  std::ranges::transform(positions, std::back_inserter(signature.parameters), WidestOfKind);
  return signature;
}

std::optional<Signature> ResolveLength(CallTypes types) {
  std::optional<Signature> signature = ResolvePositions(types);
  if (signature) signature->result = Type::kInt64;
  return signature;
}

std::optional<Signature> ResolveElement(CallTypes types) {
  std::optional<Signature> signature = ResolvePositions(types);
  if (signature) signature->result = ElementOf(signature->result);
  return signature;
}

// A number keeps its type, so that the array never has to be converted for its sake.
template <Type Result>
std::optional<Signature> ResolveSearch(CallTypes types) {
  const std::optional<Type> element = ElementTypeOf(types.arguments[0]);
  if (!element) return std::nullopt;
  const Type wanted = types.arguments[1];
  if (IsNumber(*element) && IsNumber(wanted)) {
    return Signature{.parameters = {types.arguments[0], wanted}, .result = Result};
  }
  const std::optional<Type> common = CommonType({*element, wanted});
  if (!common || IsArray(*common)) return std::nullopt;
  return Signature{.parameters = {ArrayOf(*common), *common}, .result = Result};
}

Value EmitLength(ExpressionBuilder& builder, Arguments& arguments) {
  const auto count = [](const ArrayView& array, NativeCall& call) {
    call.result = ToWord(array.size());
  };
  return CallOnArray(builder, {.result = Type::kInt64, .run = count}, {arguments[0]});
}

void Pick(const ArrayView& array, NativeCall& call) {
  // Zero and negative positions wrap to beyond any array.
  const uint64_t index = FromWord<uint64_t>(call.arguments[1]) - 1;
  call.is_null = index >= array.size();
  if (!call.is_null) ReturnElement(array, index, call);
}

Value EmitElement(ExpressionBuilder& builder, Arguments& arguments) {
  return CallOnArray(builder,
                     {.result = arguments.result_type(), .may_return_null = true, .run = Pick},
                     {arguments[0], arguments[1]});
}

void Slice(const ArrayView& array, NativeCall& call) {
  const int64_t first = std::max<int64_t>(FromWord<int64_t>(call.arguments[1]), 1);
  const int64_t last = std::clamp<int64_t>(FromWord<int64_t>(call.arguments[2]), 0,
                                           static_cast<int64_t>(array.size()));
  ArrayBuilder slice(array.element_type());
  slice.AppendRange(array, first - 1, last);
  ReturnArray(slice, call);
}

Value EmitSlice(ExpressionBuilder& builder, Arguments& arguments) {
  return CallOnArray(builder, {.result = arguments.result_type(), .run = Slice},
                     {arguments[0], SaturateToInt64(builder, arguments[1]),
                      SaturateToInt64(builder, arguments[2])});
}

bool AreEqual(Text left, Text right) { return left.view() == right.view(); }
bool AreEqual(auto left, auto right) { return left == right; }

void Find(const ArrayView& array, NativeCall& call) {
  DispatchOnStorage(array.element_type(), [&]<typename Stored>() {
    const auto wanted = FromWord<Stored>(call.arguments[1]);
    for (size_t index = 0; index < array.size(); ++index) {
      if (array.IsNull(index) || !AreEqual(array.Get<Stored>(index), wanted)) continue;
      call.result = ToWord(index + 1);
      return;
    }
  });
}

// Zero if there is no such element.
Value EmitFind(ExpressionBuilder& builder, Arguments& arguments) {
  const Value wanted = builder.Convert(arguments[1], ElementOf(arguments[0].type));
  const Value may_occur = wanted.type == arguments[1].type ? builder.Boolean(true)
                                                           : Fits(builder, arguments[1], wanted);
  return builder.Guarded(may_occur, [&] {
    return CallOnArray(builder, {.result = Type::kInt64, .run = Find}, {arguments[0], wanted});
  });
}

Value EmitContains(ExpressionBuilder& builder, Arguments& arguments) {
  return builder.Less(builder.Number(Type::kInt64, 0), EmitFind(builder, arguments));
}

Value EmitPosition(ExpressionBuilder& builder, Arguments& arguments) {
  const Value position = EmitFind(builder, arguments);
  return builder.WithNull(position, builder.Equal(position, builder.Number(Type::kInt64, 0)));
}

const ScalarRegistration kLength({
    .name = "ARRAY_LENGTH",
    .aliases = {"CARDINALITY"},
    .resolve = ResolveLength,
    .takes = "an array",
    .summary = "The number of elements, with those that are NULL.",
    .example = {.sql = "ARRAY_LENGTH([7, NULL])", .yields = "2"},
    .emit = EmitLength,
});

const ScalarRegistration kElement({
    .name = "ARRAY_EXTRACT",
    .fewest_arguments = 2,
    .resolve = ResolveElement,
    .takes = "an array and an integer, as in a[1] (for JSON, write j -> 0)",
    .nulls = Nulls::kAtLeast,
    .summary =
        "The element at a position, from 1, or NULL if there is none. Usually written `a[1]`.",
    .example = {.sql = "[10, 20, 30][2]", .yields = "20"},
    .emit = EmitElement,
});

const ScalarRegistration kSlice({
    .name = "ARRAY_SLICE",
    .fewest_arguments = 3,
    .resolve = ResolvePositions,
    .takes = "an array, and the first and the last position",
    .summary = "The elements from one position to another, both included, as far as they exist.",
    .example = {.sql = "ARRAY_SLICE([10, 20, 30], 3, 9)", .yields = "[30]"},
    .emit = EmitSlice,
});

const ScalarRegistration kContains({
    .name = "ARRAY_CONTAINS",
    .fewest_arguments = 2,
    .resolve = ResolveSearch<Type::kBoolean>,
    .takes = "an array and a value like its elements",
    .summary = "Whether some element equals the value.",
    .example = {.sql = "ARRAY_CONTAINS([1, NULL], 2)", .yields = "false"},
    .emit = EmitContains,
});

const ScalarRegistration kPosition({
    .name = "ARRAY_POSITION",
    .fewest_arguments = 2,
    .resolve = ResolveSearch<Type::kInt64>,
    .takes = "an array and a value like its elements",
    .nulls = Nulls::kAtLeast,
    .summary = "The position of the first element that equals the value, or NULL.",
    .example = {.sql = "ARRAY_POSITION(['a', 'b'], 'b')", .yields = "2"},
    .emit = EmitPosition,
});

}  // namespace
}  // namespace nes
