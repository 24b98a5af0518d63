#pragma once

#include <optional>
#include <vector>

#include "absl/container/inlined_vector.h"

#include "nes-operators/pattern/conditions.h"
#include "nes-operators/pattern/registers.h"

namespace nes {

// The search for a match that begins with one row. It follows all ways through the pattern side by
// side, so it never goes back to a row.
struct Attempt {
  struct Branch {
    size_t state = 0;
    Cells cells;
  };

  struct Found {
    Cells cells;
    uint64_t last_row = 0;
  };

  uint64_t first_row = 0;  // Its number.
  Ticks start = 0;         // Its time.
  // The preferred one first. Each is preferred to what has been found.
  absl::InlinedVector<Branch, 1> branches;
  std::optional<Found> found;

  bool is_decided() const { return branches.empty(); }
  bool has_failed() const { return branches.empty() && !found; }
};

// Takes attempts through a pattern's automaton. Not safe for concurrent use.
class Attempts {
 public:
  Attempts(const plan::Match& match, const Schema& input, CompiledConditions conditions);

  const Registers& registers() const { return registers_; }

  // Once a condition has failed, the attempts are of no use.
  const absl::Status& status() const { return conditions_.status(); }

  // Nothing if no match can begin with that row.
  std::optional<Attempt> Begin(const OfferedRow& row, Ticks time);

  void Advance(Attempt& attempt, const OfferedRow& row);

  // Decides it, since no further row can belong to it.
  void End(Attempt& attempt, bool has_time_run_out) const;

  // Drops the branches of `later` that would fare just as one of `earlier` will.
  void DropRepeats(const Attempt& earlier, Attempt& later) const;

  void Save(const Attempt& attempt, StateWriter& writer) const;
  Attempt Restore(StateReader& reader) const;

 private:
  using Branch = Attempt::Branch;

  void FindFittingEdges(size_t state, const Cells& cells, const OfferedRow& row);
  bool IsForbidden(const Branch& branch, const OfferedRow& row);

  // Along the edges that were found to fit. Returns whether that has led to a match.
  bool Follow(Cells cells, const OfferedRow& row, Attempt& attempt);

  bool HasLike(const Attempt& attempt, const Branch& branch) const;

  const plan::Automaton automaton_;
  Registers registers_;
  Conditions conditions_;
  std::vector<const plan::Automaton::Edge*> fitting_;
};

}  // namespace nes
