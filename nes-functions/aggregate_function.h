// An aggregate is lift, combine and lower: each row becomes a partial state, states combine in any
// grouping, and the last one gives the result. A state is a few plain columns, so the same state
// serves threads, the network and snapshots.
#pragma once

#include <cstddef>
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

// For a function that needs all its values, as a median does. The first part of its state is a text
// of packed values, and the engine combines two states by appending one text to the other. Any
// further parts must be the same in all states.
//
// States also come from other workers, so whatever reads the text must tolerate any bytes.
struct Collection {
  // If given, is called before the text outgrows its memory. It drops what the result does not
  // depend on, moves the rest to the front, and returns its size.
  size_t (*compact)(char* bytes, size_t size) = nullptr;
};

struct AggregateFunction {
  std::string name;
  std::vector<std::string> aliases;
  // The signature for these argument types, or nothing if the function does not take them.
  std::optional<AggregateSignature> (*resolve)(absl::Span<const Type> arguments) = nullptr;
  // If given, refuses a call for the literals that it has, or lacks.
  absl::Status (*check)(Literals literals) = nullptr;
  std::string takes;  // Completes "It takes ...", for the error.
  // If set, the engine leaves out rows with a NULL argument, and the result is NULL if none is
  // left. Otherwise `lift` sees them, and a state of all zeros and empty texts must mean "no rows".
  bool skips_nulls = true;
  // Set this if `lower` may mark its result NULL, as for the deviation of a single value.
  bool lowers_to_null = false;
  // If set, the engine passes two more arguments, which put the rows in order and are never NULL:
  // the time as INT64, and the position as UINT64 or, after UNNEST, as a text.
  bool is_ordered = false;
  // If set, the engine passes one more: how many rows of its source the row stands for, as FLOAT64.
  bool is_weighted = false;
  std::string summary;
  State (*lift)(ExpressionBuilder& builder, absl::Span<const Value> arguments) = nullptr;
  // Must be associative and commutative. A text may come only from the same part of a side.
  State (*combine)(ExpressionBuilder& builder, const State& left, const State& right) = nullptr;
  std::optional<Collection> collection;  // Instead of `combine`.
  // If not given, the result is the state's first value.
  Value (*lower)(ExpressionBuilder& builder, const State& state) = nullptr;
};

using AggregateRegistration = Registration<AggregateFunction>;

// Checks a call. The error says what the function takes.
absl::StatusOr<AggregateSignature> Resolve(const AggregateFunction& function,
                                           absl::Span<const Type> arguments);

}  // namespace nes
