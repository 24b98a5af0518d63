#include "nes-plan/operators/delegate.h"

#include <algorithm>

namespace nes::plan {

bool Delegate::Suits(absl::Span<const Schema> inputs) const {
  const auto has_time = [](const Schema& input, size_t column) {
    return column < input.size() && IsTimeType(input[column].type);
  };
  return window.IsValid() && !window.is_whole() && !schema.empty() && !inputs.empty() &&
         std::ranges::equal(inputs, time_columns, has_time);
}

}  // namespace nes::plan
