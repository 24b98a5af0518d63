#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "nes-plan/plan.h"

namespace nes {

// How a join is carried out: its condition, taken apart into keys to hash on and a rest.
struct JoinLayout {
  struct Side {
    size_t width = 0;  // Of the input.
    // Adds the keys that have to be computed. The operator consumes the result.
    plan::Project with_keys;
    std::vector<size_t> key_columns;  // Each is of the same type as its counterpart.
  };

  // REQUIRES: the operator of `plan` is a join.
  explicit JoinLayout(const Plan& plan);

  plan::Join join;
  std::array<Side, 2> sides;
  Schema pair;  // The left input's columns, then the right one's.
  Schema output;
  std::vector<Expression> rest;  // Over `pair`. All must hold.
};

}  // namespace nes
