#pragma once

#include <cstdint>

#include "nes-common/data/text.h"

namespace nes {

// Reads ISO 8601: YYYY-MM-DD, optionally followed by T or a blank, hh:mm[:ss[.fraction]] and a
// zone (Z, ±hh, ±hhmm or ±hh:mm). Without a zone the time is UTC. Digits beyond the microsecond
// are dropped. False for anything else, and for days that do not exist.
bool ParseTimestamp(Text text, int64_t& microseconds);

}  // namespace nes
