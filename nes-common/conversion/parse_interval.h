#pragma once

#include <cstdint>

#include "nes-common/data/text.h"

namespace nes {

// Reads an optional sign, which is for the whole, and then amounts with their units, a clock
// reading, or both: "5 MIN", "1.5 hours", "-01:30:00.5", "1 day 2 hours", "1 day 02:00". False for
// anything else, and beyond the range of INTERVAL.
bool ParseInterval(Text text, int64_t& microseconds);

}  // namespace nes
