#pragma once

#include <utility>

#include "nes-common/time/instant.h"

namespace nes {

// Sums over the last five to ten seconds in which something was added. `Sums` has +=. Not safe for
// concurrent use.
template <typename Sums>
class Recent {
 public:
  // The sums to add to.
  Sums& At(Instant now) {
    const double age = SecondsBetween(begun_, now);
    if (age < kHalfSeconds) return newer_;
    older_ = std::exchange(newer_, {});
    if (age >= 2 * kHalfSeconds) older_ = {};
    begun_ = now;
    return newer_;
  }

  Sums Total() const {
    Sums total = older_;
    total += newer_;
    return total;
  }

 private:
  static constexpr double kHalfSeconds = 5;

  Instant begun_;
  Sums older_{};
  Sums newer_{};
};

}  // namespace nes
