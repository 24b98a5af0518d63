#include "nes-operators/aggregate/report_timer.h"

namespace nes {

void ReportTimer::Start(const Wake& wake) {
  metronome_.emplace(io_, interval_, [flags = flags_, wake] {
    if (!flags->has_rows.exchange(false)) return;
    flags->is_due = true;
    wake();
  });
}

}  // namespace nes
