#pragma once

#include <functional>
#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"

#include "nes-plan/plan.h"

namespace nes {

// What an operator has been seen to do in some query. The units are those of GraphOperator.
struct Observation {
  std::optional<double> rate;  // Only of a live source.
  std::optional<double> selectivity;
  std::optional<double> cost;
};

// By SubjectOf.
using Observations = absl::flat_hash_map<std::string, Observation>;

// What is known of an operator like that one. May be null.
using Recall = std::function<Observation(const Plan&)>;

// Operators that read the same are taken to behave the same. For a source its worker counts too.
std::string SubjectOf(const Plan& plan);

}  // namespace nes
