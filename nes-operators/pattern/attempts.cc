#include "nes-operators/pattern/attempts.h"

#include <algorithm>

namespace nes {

Attempts::Attempts(const plan::Match& match, const Schema& input, CompiledConditions conditions)
    : automaton_(match.automaton),
      registers_(match, input),
      conditions_(match, registers_, std::move(conditions)) {}

void Attempts::FindFittingEdges(size_t state, const Cells& cells, const OfferedRow& row) {
  fitting_.clear();
  for (const plan::Automaton::Edge& edge : automaton_.states[state].edges) {
    if (!conditions_.Fits(edge.variable, row, cells)) continue;
    fitting_.push_back(&edge);
    // A match is preferred to all that later edges could lead to.
    if (automaton_.skips_rows || automaton_.states[edge.target].accepts) return;
  }
}

bool Attempts::IsForbidden(const Branch& branch, const OfferedRow& row) {
  return std::ranges::any_of(automaton_.states[branch.state].forbidden, [&](size_t variable) {
    return conditions_.Fits(variable, row, branch.cells);
  });
}

bool Attempts::HasLike(const Attempt& attempt, const Branch& branch) const {
  return std::ranges::any_of(attempt.branches, [&](const Branch& other) {
    return other.state == branch.state && conditions_.AreAlike(other.cells, branch.cells);
  });
}

bool Attempts::Follow(Cells cells, const OfferedRow& row, Attempt& attempt) {
  for (const plan::Automaton::Edge* edge : fitting_) {
    Branch next{edge->target, edge == fitting_.back() ? std::exchange(cells, {}) : cells};
    registers_.Record(edge->variable, row, next.cells);
    for (const size_t variable : edge->forgets) registers_.Forget(variable, next.cells);

    const plan::Automaton::State& state = automaton_.states[edge->target];
    const bool goes_on =
        (!state.edges.empty() || state.accepts_at_limit) && !HasLike(attempt, next);
    if (state.accepts)
      attempt.found = {goes_on ? next.cells : std::exchange(next.cells, {}), row.number};
    if (goes_on) attempt.branches.push_back(std::move(next));
    if (state.accepts) return true;
  }
  return false;
}

std::optional<Attempt> Attempts::Begin(const OfferedRow& row, Ticks time) {
  FindFittingEdges(0, registers_.blank(), row);
  if (fitting_.empty()) return std::nullopt;
  Attempt attempt{.first_row = row.number, .start = time};
  Follow(registers_.blank(), row, attempt);
  return attempt;
}

void Attempts::Advance(Attempt& attempt, const OfferedRow& row) {
  for (Branch& branch : std::exchange(attempt.branches, {})) {
    FindFittingEdges(branch.state, branch.cells, row);
    if (!fitting_.empty()) {
      if (Follow(std::move(branch.cells), row, attempt)) return;
    } else if (automaton_.skips_rows && !IsForbidden(branch, row)) {
      attempt.branches.push_back(std::move(branch));
    }
  }
}

void Attempts::End(Attempt& attempt, bool has_time_run_out) const {
  for (Branch& branch : attempt.branches) {
    if (has_time_run_out && automaton_.states[branch.state].accepts_at_limit)
      attempt.found = {.cells = std::move(branch.cells), .last_row = attempt.first_row};
  }
  attempt.branches.clear();
}

void Attempts::DropRepeats(const Attempt& earlier, Attempt& later) const {
  const auto repeats = std::ranges::remove_if(
      later.branches, [&](const Branch& branch) { return HasLike(earlier, branch); });
  later.branches.erase(repeats.begin(), repeats.end());
}

void Attempts::Save(const Attempt& attempt, StateWriter& writer) const {
  writer.WriteNumber(static_cast<int64_t>(attempt.first_row));
  writer.WriteNumber(attempt.start);
  for (const Branch& branch : attempt.branches) {
    writer.BeginEntry();
    writer.WriteNumber(static_cast<int64_t>(branch.state));
    registers_.Save(branch.cells, writer);
  }
  writer.EndList();
  writer.WriteFlag(attempt.found.has_value());
  if (!attempt.found) return;
  registers_.Save(attempt.found->cells, writer);
  writer.WriteNumber(static_cast<int64_t>(attempt.found->last_row));
}

Attempt Attempts::Restore(StateReader& reader) const {
  Attempt attempt{.first_row = static_cast<uint64_t>(reader.ReadNumber()),
                  .start = reader.ReadNumber()};
  while (reader.HasEntry()) {
    Branch branch{static_cast<size_t>(reader.ReadNumber()), registers_.Restore(reader)};
    if (reader.Expect(branch.state < automaton_.states.size()))
      attempt.branches.push_back(std::move(branch));
  }
  if (reader.ReadFlag())
    attempt.found = {registers_.Restore(reader), static_cast<uint64_t>(reader.ReadNumber())};
  return attempt;
}

}  // namespace nes
