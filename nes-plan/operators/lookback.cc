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
  const auto is_valid = [&](const Call& call) {
    return call.column < input.size() && call.distance > 0;
  };
  return window.IsValid() && window.is_instants() && order.Suits(input) &&
         std::ranges::all_of(calls, is_valid);
}

}  // namespace nes::plan
