#pragma once

#include <cstddef>
#include <vector>

namespace nes::plan {

// What both notations for patterns come to. An attempt begins in the first state, and each row that
// it takes, as one of the pattern's variables, leads it along an edge.
struct Automaton {
  struct Edge {
    size_t variable = 0;
    size_t target = 0;
    std::vector<size_t> forgets;  // The variables of alternatives that lose by it.
  };

  struct State {
    std::vector<Edge> edges;  // The preferred one first. Any is preferred to ending here.
    std::vector<size_t>
        forbidden;  // A row that fits such a variable, and no edge, ends the attempt.
    bool accepts = false;
    bool accepts_at_limit = false;  // Once the attempt's time has run out.
  };

  std::vector<State> states;

  // If so, a row takes only the first edge that it fits, and one that fits none is passed over.
  // Otherwise an attempt branches along all, and a branch that cannot take a row ends.
  bool skips_rows = false;

  bool IsValid(size_t variables) const;
  bool HasAbsence() const;
};

}  // namespace nes::plan
