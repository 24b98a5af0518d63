// From a pattern as it was written to its automaton.
#pragma once

#include <vector>

#include "absl/status/statusor.h"

#include "nes-plan/operators/signals/automaton.h"
#include "nes-sql/tree/signals.h"

namespace nes::sql {

// A pattern's variables, in the order in which they first appear.
absl::StatusOr<std::vector<Name>> ListVariables(const PatternNode& pattern);

// REQUIRES: `node` is a variable among `variables`.
size_t NumberOf(const PatternNode& node, absl::Span<const Name> variables);

// The variable of each leaf of `node`, in order.
std::vector<size_t> LeavesOf(const PatternNode& node, absl::Span<const Name> variables);

// The error for an automaton with more than so many states or edges.
inline constexpr size_t kMostPatternStates = 20'000;
inline constexpr size_t kMostPatternEdges = 100'000;
absl::Status RefuseLargePattern(Location location);

// For MATCH_RECOGNIZE, whose rows follow each other without a gap. Edges are in the standard's
// order of preference.
absl::StatusOr<plan::Automaton> CompileRowPattern(const PatternNode& pattern,
                                                  absl::Span<const Name> variables);

// For the pattern language, where other rows may lie between the steps.
absl::StatusOr<plan::Automaton> CompileStepPattern(const PatternNode& pattern,
                                                   absl::Span<const Name> variables);

// The parts of the outermost SEQ, and of those directly within it. Any other pattern is one step.
std::vector<const PatternNode*> StepsOf(const PatternNode& pattern);

}  // namespace nes::sql
