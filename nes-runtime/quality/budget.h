// Who gets how much of something that is short: a worker's threads, or a link.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "absl/types/span.h"

namespace nes {

// What one query would like. Its allowance is the part of that which it gets.
struct Demand {
  static constexpr size_t kSteps = 20;

  double cost = 0;       // Each second, if nothing is shed.
  double least = 0;      // Allowance.
  double allowance = 1;  // At present.
  // At each step, and weighted by its priority.
  std::array<double, kSteps + 1> utility{};

  double AllowanceAt(size_t step) const;
};

// The allowances with the greatest total utility that fit into `limit`, or else the least ones.
std::vector<double> ShareOut(absl::Span<const Demand> demands, double limit);

// Finds out how much there is to share. Under back-pressure nobody knows how much is offered, so it
// cuts deep until the queries have caught up, and then gives back what is spare.
class Budget {
 public:
  // What has been seen since the last review.
  struct Period {
    double seconds = 0;
    bool is_short = false;        // Some query has fallen behind for want of it.
    bool is_tight = false;        // Some query may be about to.
    std::optional<double> spare;  // Each second, if that can be measured.
  };

  // Returns the new allowances.
  std::vector<double> Review(absl::Span<const Demand> demands, const Period& period);

 private:
  std::optional<double> limit_;     // Nothing while there is enough.
  double seconds_in_the_dark_ = 0;  // Without a sign of how much there is.
  bool was_short_ = false;
};

}  // namespace nes
