#include "nes-plan/operators/signals/keyed_order.h"

#include <algorithm>

namespace nes::plan {

bool KeyedOrder::IsKey(size_t column) const { return std::ranges::count(key_columns, column) > 0; }

bool KeyedOrder::Suits(const Schema& input) const {
  const auto exists = [&](size_t column) {
    return column < input.size();
  };
  return exists(time_column) && IsTimeType(input[time_column].type) && exists(position_column) &&
         std::ranges::all_of(key_columns, exists);
}

std::vector<size_t*> KeyedOrder::References() {
  std::vector<size_t*> references = {&time_column, &position_column};
  for (size_t& column : key_columns) references.push_back(&column);
  return references;
}

}  // namespace nes::plan
