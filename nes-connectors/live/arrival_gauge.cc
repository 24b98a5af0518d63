#include "nes-connectors/live/arrival_gauge.h"

#include <algorithm>

namespace nes {
namespace {

// A source whose blocks are claimed far sooner than it can fill them is not being held back.
constexpr double kHarmlessPause = 0.125;

}  // namespace

void ArrivalGauge::NotePause(Instant now) {
  if (!paused_) paused_ = now;
}

Instant ArrivalGauge::NoteClaim(Instant first_read, Instant now) {
  const Instant filling_from = std::max(claimed_, first_read);
  const double dry_seconds = SecondsBetween(claimed_, filling_from);
  const double earlier = std::max(backlog_seconds_ - dry_seconds, 0.0);
  backlog_seconds_ = 0;
  if (paused_) {
    const double harmless = kHarmlessPause * SecondsBetween(filling_from, *paused_);
    backlog_seconds_ = std::max(earlier + SecondsBetween(*paused_, now) - harmless, 0.0);
  }
  paused_.reset();
  claimed_ = now;
  return SecondsAfter(first_read, -earlier);
}

}  // namespace nes
