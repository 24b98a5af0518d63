#include "nes-plan/operators/signals/automaton.h"

#include <algorithm>

namespace nes::plan {

bool Automaton::IsValid(size_t variables) const {
  const auto is_variable = [&](size_t variable) {
    return variable < variables;
  };
  const auto is_valid_edge = [&](const Edge& edge) {
    return is_variable(edge.variable) && edge.target < states.size() &&
           std::ranges::all_of(edge.forgets, is_variable);
  };
  return !states.empty() && std::ranges::all_of(states, [&](const State& state) {
    return std::ranges::all_of(state.edges, is_valid_edge) &&
           std::ranges::all_of(state.forbidden, is_variable);
  });
}

bool Automaton::HasAbsence() const { return std::ranges::any_of(states, &State::accepts_at_limit); }

}  // namespace nes::plan
