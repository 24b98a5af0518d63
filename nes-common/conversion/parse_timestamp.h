#pragma once

#include <cstdint>

#include "nes-common/data/text.h"

namespace nes {

// Reads ISO 8601: YYYY-MM-DD, optionally followed by T or a blank, hh:mm[:ss[.fraction]] and a
// zone (Z, ±hh, ±hhmm or ±hh:mm). Without a zone the time is UTC. Digits beyond the microsecond
// are dropped. False for anything else, and for days that do not exist.
bool ParseTimestamp(Text text, int64_t& microseconds);

// The same, and quicker for a series of times, because it remembers the last date.
class TimestampParser {
 public:
  bool operator()(Text text, int64_t& microseconds);

 private:
  bool ReadUsual(Text text, int64_t& microseconds);
  bool Remember(const char* date);

  // Two overlapping words that cover the date and the character after it.
  uint64_t date_start_ = LoadWord("1970-01-");
  uint64_t date_end_ = LoadWord("0-01-01T");
  int64_t midnight_ = 0;
};

}  // namespace nes
