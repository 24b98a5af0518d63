// The stateless steps of a pipeline, as the code generator sees them.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <variant>
#include <vector>

#include "nes-compiler/codegen/expression_code.h"
#include "nes-plan/plan.h"

namespace nes {

// How one column comes about from the row before it.
struct Derivation {
  Column column;
  std::vector<size_t> reads;
  std::function<Value(KernelBuilder&, const RowValues&)> emit;
  // Set if it has the same bits as that input column, so that no code is needed for it.
  std::optional<size_t> copy_of;
};

// Turns each row into another.
struct Mapping {
  std::vector<Derivation> columns;
};

using Step = std::variant<plan::Filter, Mapping>;

Mapping MapProject(const plan::Project& project, const Schema& input);

// From an aggregate's rows to its states and cues. The time may still be NULL.
Mapping MapLift(const Aggregate& aggregate, const Schema& input);

// From an aggregate's closed windows to its results.
Mapping MapLower(const Aggregate& aggregate);

}  // namespace nes
