#include "nes-runtime/input/time/source_clock.h"

#include <algorithm>

#include "nes-common/simd/scan.h"

namespace nes {
namespace {

constexpr uint64_t kFileStep = uint64_t{1} << 20;
constexpr uint64_t kFileTrail = 16 * kFileStep;

Ticks ToTicks(absl::Duration delay, const Window& window) {
  if (delay == absl::InfiniteDuration()) return kEndOfTime;
  return absl::Ceil(delay, window.tick()) / window.tick();
}

}  // namespace

SourceClock::SourceClock(Window window, absl::Duration max_delay, bool is_live)
    : window_(window), delay_(ToTicks(max_delay, window)), is_live_(is_live) {}

SourceClock::SourceClock(const SourceClock& other)
    : window_(other.window_),
      delay_(other.delay_),
      is_live_(other.is_live_),
      greatest_before_(other.greatest_before_) {}

SourceClock::Verdict SourceClock::Judge(Range block, absl::Span<const Ticks> times,
                                        Selection& selection) {
  const auto [least, greatest] = FindExtremes(times);
  Ticks seen = ExchangeGreatest(block, greatest);
  Verdict verdict{.watermark = WatermarkAfter(is_live_ ? std::max(seen, greatest) : seen),
                  .greatest = greatest};
  if (least >= window_.FirstOpenTime(verdict.watermark)) return verdict;

  size_t kept = 0;
  for (size_t index = 0; index < times.size(); ++index) {
    if (const std::optional<Ticks> end = MissedEnd(times[index], WatermarkAfter(seen))) {
      verdict.needed_delay = std::max(verdict.needed_delay, window_.tick() * (seen - *end + 1));
    } else {
      selection.rows[kept++] = selection.rows[index];
    }
    if (is_live_) seen = std::max(seen, times[index]);
  }
  verdict.late_rows = selection.size - kept;
  selection.size = kept;
  return verdict;
}

// The end of the earliest window that holds `time`, if `watermark` has closed it.
std::optional<Ticks> SourceClock::MissedEnd(Ticks time, Ticks watermark) const {
  if (time >= watermark) return std::nullopt;
  const Period earliest = window_.FirstEndingAfter(time);
  if (!earliest.Holds(time) || watermark < earliest.end) return std::nullopt;
  return earliest.end;
}

void SourceClock::Forget(Range block) {
  const std::scoped_lock lock(mutex_);
  greatest_before_.erase(greatest_before_.begin(), greatest_before_.lower_bound(HorizonOf(block)));
}

// The block is judged by the rows before this position.
uint64_t SourceClock::HorizonOf(Range block) const {
  if (is_live_) return block.begin;
  return std::max(block.begin / kFileStep * kFileStep, kFileTrail) - kFileTrail;
}

// Reports the block's own greatest time, and returns the greatest one before its horizon.
Ticks SourceClock::ExchangeGreatest(Range block, Ticks greatest) {
  std::unique_lock lock(mutex_);
  if (block.end > block.begin) out_of_turn_[block.begin] = {.end = block.end, .greatest = greatest};
  while (const auto next = out_of_turn_.extract(greatest_before_.rbegin()->first)) {
    const Ticks so_far = std::max(greatest_before_.rbegin()->second, next.mapped().greatest);
    greatest_before_[next.mapped().end] = so_far;
  }
  advanced_.notify_all();
  const uint64_t horizon = HorizonOf(block);
  advanced_.wait(lock, [&] { return greatest_before_.rbegin()->first >= horizon; });
  return greatest_before_.lower_bound(horizon)->second;
}

Ticks SourceClock::WatermarkAfter(Ticks greatest) const {
  return greatest == kStartOfTime || delay_ == kEndOfTime ? kStartOfTime : greatest - delay_;
}

}  // namespace nes
