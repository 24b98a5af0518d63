#include "nes-plan/operators/signals/as_of_join.h"

#include <algorithm>

namespace nes::plan {

Schema AsOfJoin::Output(const Schema& left, const Schema& right) const {
  Schema output = left;
  for (Column column : right) {
    column.nullable = column.nullable || keeps_unmatched;
    output.push_back(std::move(column));
  }
  return output;
}

bool AsOfJoin::Suits(const Schema& left, const Schema& right) const {
  const auto have_one_type = [&](size_t left_key, size_t right_key) {
    return left[left_key].type == right[right_key].type;
  };
  return window.IsValid() && window.is_instants() && IsLength(within.value_or(0)) &&
         orders[0].Suits(left) && orders[1].Suits(right) &&
         std::ranges::equal(orders[0].key_columns, orders[1].key_columns, have_one_type);
}

}  // namespace nes::plan
