#include "nes-runtime/sharing/sample_gate.h"

namespace nes {

bool SampleGate::Admits(const SampleMark& mark) {
  if (!mark.begins) return is_open_;
  const bool sets_the_pace = interval_ <= mark.spacing;
  is_open_ = sets_the_pace || mark.time + mark.spacing / 2 >= due_;
  // Samples that were missed are not made up for.
  const bool starts_afresh = sets_the_pace || mark.time - due_ > mark.spacing;
  if (is_open_) due_ = (starts_afresh ? mark.time : due_) + interval_;
  return is_open_;
}

}  // namespace nes
