#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "absl/time/time.h"

#include "nes-runtime/dataflow/progress.h"

namespace nes {

// The streams that flow into one operator or outlet. It merges their progress, and tells which of
// them run so far ahead that their rows would only pile up. No call takes time in proportion to
// their number. Not safe for concurrent use.
class Confluence {
 public:
  // How many rows an input may deliver beyond the merged watermark. Live sources seldom get there,
  // so they are not made to take turns.
  static constexpr uint64_t kLongestLead = uint64_t{1} << 16;

  // Returns the number of the new input. Add all before any has progress.
  size_t AddInput();

  // The input has delivered `rows` more, and come this far.
  void Note(size_t input, const Progress& progress, uint64_t rows);

  const Progress& merged() const { return tree_[kRoot].progress; }
  const Progress& progress(size_t input) const { return tree_[inputs_.size() + input].progress; }

  // Never true of the input that is furthest behind.
  bool IsFarAhead(size_t input) const;

  // For how long another input has been waiting for this one.
  absl::Duration HoldingFor(size_t input) const;

 private:
  using Clock = std::chrono::steady_clock;
  using Since = std::optional<Clock::time_point>;

  static constexpr size_t kRoot = 1;

  struct Delivery {
    Ticks watermark;
    uint64_t rows_before;
  };

  struct Input {
    uint64_t rows = 0;
    std::deque<Delivery> lead;  // Ascending. All that is beyond the merged watermark is here.
    Since holding_since;        // If it was holding the others back before and after its last note.
  };

  // Some inputs taken together.
  struct Node {
    Progress progress;
    Ticks foremost = kStartOfTime;
  };

  void SetProgress(size_t input, const Progress& progress);
  Since HoldingSince(size_t input) const;

  std::vector<Input> inputs_;
  std::vector<Node> tree_;  // Node n merges 2n and 2n + 1. The second half are the inputs.
  Since stalled_since_;     // How long some input has been ahead of the present merged watermark.
};

}  // namespace nes
