#include "nes-plan/operators/signals/dbscan.h"

namespace nes::plan {

Schema Dbscan::Output(const Schema& input) const {
  Schema output = {{.name = {"start"}, .type = window.time_type},
                   {.name = {"end"}, .type = window.time_type},
                   {.name = {"cluster"}, .type = Type::kInt64, .nullable = true}};
  output.insert(output.end(), input.begin(), input.end());
  return output;
}

bool Dbscan::Suits(const Schema& input) const {
  const auto is_degrees = [&](size_t column) {
    return column < input.size() && input[column].type == Type::kFloat64;
  };
  return window.IsValid() && !window.is_whole() && order.Suits(input) &&
         is_degrees(latitude_column) && is_degrees(longitude_column) && metres >= kLeastMetres &&
         least_points > 0;
}

}  // namespace nes::plan
