#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "nes-plan/plan.h"

namespace nes {

// A condition on pairs of rows, taken apart into keys to hash on and a rest.
struct PairLayout {
  struct Side {
    size_t width = 0;  // Of the input.
    // Adds the keys that have to be computed. The operator consumes the result.
    plan::Project with_keys;
    std::vector<size_t> key_columns;  // Each is of the same type as its counterpart.
  };

  PairLayout(const Expression& whole, const Schema& left, const Schema& right);

  std::array<Side, 2> sides;
  Schema pair;                   // The left input's columns, then the right one's.
  std::vector<Expression> rest;  // Over `pair`. All must hold.
};

// How a join is carried out.
struct JoinLayout : PairLayout {
  // REQUIRES: the operator of `plan` is a join.
  explicit JoinLayout(const Plan& plan);

  plan::Join join;
  Schema output;
};

}  // namespace nes
