// An aggregate is lift, combine and lower: each row becomes a partial state, states combine in any
// grouping, and the last one gives the result. A state is a few plain columns, so the same state
// serves threads, the network and snapshots.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

#include "nes-common/data/type.h"
#include "nes-common/registry.h"
#include "nes-functions/expression_builder.h"

namespace nes {

using State = std::vector<Value>;

struct AggregateSignature {
  std::vector<Type> state;
  Type result = Type::kNull;
};

struct AggregateFunction {
  std::string name;
  // The signature for these argument types, or nothing if the function does not take them.
  std::optional<AggregateSignature> (*resolve)(absl::Span<const Type> arguments) = nullptr;
  std::string takes;  // Completes "It takes ...", for the error.
  // If set, the engine leaves out rows with a NULL argument, and the result is NULL if none is
  // left. Otherwise `lift` sees them, and the result is never NULL.
  bool skips_nulls = true;

  // If set, the engine passes two more arguments, which put the rows in order and are never NULL:
  // the time as INT64, and the position as UINT64.
  bool is_ordered = false;
  std::string summary;
  State (*lift)(ExpressionBuilder& builder, absl::Span<const Value> arguments) = nullptr;
  // Must be associative and commutative.
  State (*combine)(ExpressionBuilder& builder, const State& left, const State& right) = nullptr;
  // If not given, the result is the state's first value.
  Value (*lower)(ExpressionBuilder& builder, const State& state) = nullptr;
};

using AggregateRegistration = Registration<AggregateFunction>;

// Checks a call. The error says what the function takes.
absl::StatusOr<AggregateSignature> Resolve(const AggregateFunction& function,
                                           absl::Span<const Type> arguments);

}  // namespace nes
