// The four terms in which engines differ over a window, after the SECRET model of Botan et al.
#pragma once

#include <cstdint>
#include <string>

#include "nes-plan/plan.h"

namespace nes {

struct Secret {
  // Where the windows lie.
  enum class Scope : uint8_t {
    kGrid,              // At an offset plus the multiples of an advance.
    kEvenMilliseconds,  // The same, with whole milliseconds and a size that the advance divides.
    kLocalClock,
    kSessions,
    kRowCounts,
    kConditions,
    kEachRow,
    kEverything,
  };

  // Which rows are in one.
  enum class Content : uint8_t { kHalfOpen, kClosed };

  // When its result comes out.
  enum class Report : uint8_t { kClose, kChange, kChangeAndClose };

  // What makes the engine look.
  enum class Tick : uint8_t { kTime, kRow };

  Scope scope = Scope::kGrid;
  Content content = Content::kHalfOpen;
  Report report = Report::kClose;
  Tick tick = Tick::kTime;
};

// With the narrowest scope that has its windows. REQUIRES: the operator has a window.
Secret OurSecretOf(const Plan& windowed);

// A sentence on the terms that differ. Empty if none does.
std::string DescribeDifference(const Secret& ours, const Secret& theirs, const std::string& engine);

}  // namespace nes
