#pragma once

#include <optional>
#include <vector>

#include "nes-plan/expression.h"
#include "nes-plan/operators/signals/automaton.h"
#include "nes-plan/operators/signals/keyed_order.h"

namespace nes::plan {

// Finds a pattern in each key's rows. A partial match keeps no rows, only registers: what
// conditions and measures ask about them. It yields a row of those for each match.
struct Match {
  struct Register {
    enum class Kind : uint8_t { kFirst, kLast, kCount, kSum, kLeast, kGreatest };

    Kind kind = Kind::kLast;
    std::optional<size_t> variable;  // Whose rows it is about. Without one, all of the match.
    // Without one, a count counts rows, and a first or last is the number of that row.
    std::optional<size_t> column;
    // For a first or last with an offset: the register whose offset is one less. It comes earlier.
    std::optional<size_t> nearer;
    Name name;

    Column ToColumn(const Schema& input) const;
  };

  // A row fits it if both hold.
  struct Variable {
    Name name;
    std::optional<size_t> flag_column;    // A BOOLEAN, for what depends on that row alone.
    std::optional<Expression> condition;  // Over the registers, as if the row had been taken.
  };

  // Which attempts a match puts an end to.
  enum class Skip : uint8_t {
    kNone,
    kPastLastRow,
    kToRegister,  // Those that began before the row whose number is in `skip_register`.
  };

  Window window;  // Instants.
  KeyedOrder order;
  std::string text;  // The pattern, for people.
  Automaton automaton;
  std::vector<Variable> variables;
  std::vector<Register> registers;
  std::optional<Ticks> longest;  // From a match's first row to its last.
  Skip skip = Skip::kNone;
  size_t skip_register = 0;

  // Whether that register holds the time of one of the match's rows.
  bool IsTime(size_t index) const;

  // REQUIRES: HasValidRegisters(input).
  Schema Output(const Schema& input) const;

  bool HasValidRegisters(const Schema& input) const;
  bool Suits(const Schema& input) const;
};

}  // namespace nes::plan
