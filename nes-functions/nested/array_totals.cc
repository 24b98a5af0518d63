// Aggregates over the elements of one array. Like those over rows they skip NULL, and give NULL if
// nothing is left.
#include <cstdint>
#include <optional>
#include <type_traits>

#include "nes-common/data/type_dispatch.h"
#include "nes-functions/nested/array_call.h"
#include "nes-functions/nested/element_order.h"
#include "nes-functions/type_rules.h"

namespace nes {
namespace {

std::optional<Signature> ResolveSum(CallTypes types) {
  const std::optional<Type> element = ElementTypeOf(types.arguments[0]);
  if (!element || !AreNumbers({*element})) return std::nullopt;
  return Signature{.parameters = {ArrayOf(*element)}, .result = WidestOfKind(*element)};
}

std::optional<Signature> ResolveAverage(CallTypes types) {
  std::optional<Signature> signature = ResolveSum(types);
  if (signature) signature->result = Type::kFloat64;
  return signature;
}

std::optional<Signature> ResolveExtreme(CallTypes types) {
  const std::optional<Type> element = ElementTypeOf(types.arguments[0]);
  if (!element || IsNested(*element)) return std::nullopt;
  return Signature{.parameters = {ArrayOf(*element)}, .result = *element};
}

template <typename Wide>
struct Total {
  Wide sum = 0;
  size_t count = 0;
};

template <typename Wide>
Total<Wide> AddUp(const ArrayView& array) {
  Total<Wide> total;
  DispatchOnStorage(array.element_type(), [&]<typename Stored>() {
    if constexpr (std::is_arithmetic_v<Stored>) {
      for (size_t index = 0; index < array.size(); ++index) {
        if (array.IsNull(index)) continue;
        total.sum += static_cast<Wide>(array.Get<Stored>(index));
        ++total.count;
      }
    }
  });
  return total;
}

// Integers of either kind are added without a sign, so that they wrap.
void Sum(const ArrayView& array, NativeCall& call) {
  const auto put = [&](auto total) {
    call.is_null = total.count == 0;
    call.result = ToWord(total.sum);
  };
  if (IsFloat(array.element_type())) return put(AddUp<double>(array));
  put(AddUp<uint64_t>(array));
}

void Average(const ArrayView& array, NativeCall& call) {
  const auto [sum, count] = AddUp<double>(array);
  call.is_null = count == 0;
  if (count > 0) call.result = ToWord(sum / static_cast<double>(count));
}

template <bool Greatest>
void FindExtreme(const ArrayView& array, NativeCall& call) {
  DispatchOnStorage(array.element_type(), [&]<typename Stored>() {
    std::optional<Stored> best;
    for (size_t index = 0; index < array.size(); ++index) {
      if (array.IsNull(index)) continue;
      const auto next = array.Get<Stored>(index);
      if (!best || (Greatest ? ElementPrecedes(*best, next) : ElementPrecedes(next, *best)))
        best = next;
    }
    call.is_null = !best;
    if (best) call.result = ToWord(*best);
  });
}

template <auto Run>
Value EmitTotal(ExpressionBuilder& builder, Arguments& arguments) {
  return CallOnArray(builder,
                     {.result = arguments.result_type(), .may_return_null = true, .run = Run},
                     {arguments[0]});
}

const ScalarRegistration kSum({
    .name = "ARRAY_SUM",
    .resolve = ResolveSum,
    .takes = "an array of numbers",
    .nulls = Nulls::kAtLeast,
    .summary = "The sum of the elements that are not NULL, in 64 bits.",
    .example = {.sql = "ARRAY_SUM([1, NULL, 4])", .yields = "5"},
    .emit = EmitTotal<Sum>,
});

const ScalarRegistration kAverage({
    .name = "ARRAY_AVG",
    .resolve = ResolveAverage,
    .takes = "an array of numbers",
    .nulls = Nulls::kAtLeast,
    .summary = "The mean of the elements that are not NULL, as FLOAT64.",
    .example = {.sql = "ARRAY_AVG([1, NULL, 4])", .yields = "2.5"},
    .emit = EmitTotal<Average>,
});

const ScalarRegistration kMinimum({
    .name = "ARRAY_MIN",
    .resolve = ResolveExtreme,
    .takes = "an array other than JSON[]",
    .nulls = Nulls::kAtLeast,
    .summary = "The least of the elements that are not NULL.",
    .example = {.sql = "ARRAY_MIN([1, NULL, 4])", .yields = "1"},
    .emit = EmitTotal<FindExtreme<false>>,
});

const ScalarRegistration kMaximum({
    .name = "ARRAY_MAX",
    .resolve = ResolveExtreme,
    .takes = "an array other than JSON[]",
    .nulls = Nulls::kAtLeast,
    .summary = "The greatest of the elements that are not NULL.",
    .example = {.sql = "ARRAY_MAX([1, NULL, 4])", .yields = "4"},
    .emit = EmitTotal<FindExtreme<true>>,
});

}  // namespace
}  // namespace nes
