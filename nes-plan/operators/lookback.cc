#include "nes-plan/operators/lookback.h"

#include <algorithm>

namespace nes::plan {

Schema Lookback::Output(const Schema& input) const {
  Schema output = input;
  for (const Call& call : calls) {
    output.push_back({.name = call.name, .type = input[call.column].type, .nullable = true});
  }
  return output;
}

bool Lookback::Suits(const Schema& input) const {
  const auto exists = [&](size_t column) {
    return column < input.size();
  };
  const auto is_valid = [&](const Call& call) {
    return exists(call.column) && call.distance > 0;
  };
  return window.IsValid() && window.is_instants() && exists(time_column) &&
         IsTimeType(input[time_column].type) && exists(position_column) &&
         std::ranges::all_of(key_columns, exists) && std::ranges::all_of(calls, is_valid);
}

}  // namespace nes::plan
