// Moments on the steady clock. What decides by them takes them as arguments, so that a test can
// make them up.
#pragma once

#include <chrono>

namespace nes {

using Instant = std::chrono::steady_clock::time_point;

// Later than any other, so the earlier of two is known if either is.
inline constexpr Instant kUnknownInstant = Instant::max();

inline Instant SteadyNow() { return std::chrono::steady_clock::now(); }

inline double SecondsBetween(Instant earlier, Instant later) {
  return std::chrono::duration<double>(later - earlier).count();
}

inline Instant SecondsAfter(Instant instant, double seconds) {
  return instant + std::chrono::round<Instant::duration>(std::chrono::duration<double>(seconds));
}

}  // namespace nes
