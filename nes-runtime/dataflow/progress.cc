#include "nes-runtime/dataflow/progress.h"

#include <algorithm>

namespace nes {
namespace {

// The more a stream may yet deliver, the more say it has.
int SayOf(const Progress& progress) {
  if (progress.watermark == kEndOfTime) return 0;
  if (!progress.silence) return 3;
  return progress.is_cut_off ? 1 : 2;
}

}  // namespace

Ticks Progress::Time(absl::Duration tick) const {
  if (!silence) return watermark;
  const Ticks last = std::max(watermark, last_watermark);
  if (is_cut_off || last == kStartOfTime || last >= kLargestTime) return last;
  return last + std::min<Ticks>(*silence / tick, kLargestTime);
}

Progress Merge(const Progress& one, const Progress& other) {
  Progress merged = SayOf(one) > SayOf(other) ? one : other;
  if (SayOf(one) == SayOf(other) && one.silence && other.silence) {
    merged.watermark = std::max(one.watermark, other.watermark);
    merged.silence = std::min(one.silence, other.silence);
  } else if (SayOf(one) == SayOf(other)) {
    merged.watermark = std::min(one.watermark, other.watermark);
  }
  merged.is_live = one.is_live || other.is_live;
  merged.ended = one.ended && other.ended;
  merged.is_suspended = one.is_suspended || other.is_suspended;
  merged.whole_from = std::max(one.whole_from, other.whole_from);
  merged.last_watermark = std::max(one.last_watermark, other.last_watermark);
  return merged;
}

}  // namespace nes
