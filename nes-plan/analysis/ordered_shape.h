#pragma once

#include <optional>
#include <vector>

#include "nes-plan/plan.h"

namespace nes {

// What the operators have in common that take each key's rows in order, and are no aggregates.
struct OrderedShape {
  std::vector<plan::KeyedOrder> orders;  // One for each input.
  // Where the first input's columns begin in the output, if they are there.
  std::optional<size_t> first_kept;
};

// Nothing if the operator is of another kind.
std::optional<OrderedShape> OrderedShapeOf(const Plan& plan);

}  // namespace nes
