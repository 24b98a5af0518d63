#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>

#include "absl/time/time.h"

#include "nes-runtime/dataflow/progress.h"

namespace nes {

// The streams that flow into one operator or outlet. It merges their progress, and tells which of
// them run so far ahead that their rows would only pile up. Not safe for concurrent use.
class Confluence {
 public:
  // How many rows an input may deliver beyond the merged watermark. Live sources seldom get there,
  // so they are not made to take turns.
  static constexpr uint64_t kLongestLead = uint64_t{1} << 16;

  // Returns the number of the new input. Add all before any has progress.
  size_t AddInput();

  // The input has delivered `rows` more, and come this far.
  void Note(size_t input, const Progress& progress, uint64_t rows);

  const Progress& merged() const { return merged_; }
  const Progress& progress(size_t input) const { return inputs_[input].progress; }

  // Never true of the input that is furthest behind.
  bool IsFarAhead(size_t input) const { return inputs_[input].lead_rows > kLongestLead; }

  // For how long another input has been waiting for this one.
  absl::Duration HoldingFor(size_t input) const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Delivery {
    Ticks watermark;
    uint64_t rows;
  };

  struct Input {
    Progress progress;
    std::deque<Delivery> lead;  // What came with a watermark beyond the merged one.
    uint64_t lead_rows = 0;
    std::optional<Clock::time_point> holding_since;
  };

  void Reassess(Input& input, Ticks foremost) const;

  std::deque<Input> inputs_;
  Progress merged_;
};

}  // namespace nes
