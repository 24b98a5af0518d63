#include "nes-plan/operators/signals/resample.h"

namespace nes::plan {

bool Resample::IsValue(size_t column) const {
  return column != order.time_column && column != order.position_column && !order.IsKey(column);
}

Schema Resample::Output(const Schema& input) const {
  Schema output = input;
  for (size_t column = 0; column < input.size(); ++column) {
    if (longest_gap && IsValue(column)) output[column].nullable = true;
  }
  output[order.time_column].nullable = false;
  output.push_back({.name = {kFilledColumn}, .type = Type::kBoolean});
  return output;
}

bool Resample::Suits(const Schema& input) const {
  return window.IsValid() && window.is_instants() && order.Suits(input) && step > 0 &&
         IsLength(step) && IsLength(longest_gap.value_or(0)) && fill <= Fill::kNearest;
}

}  // namespace nes::plan
