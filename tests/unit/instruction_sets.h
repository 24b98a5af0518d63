#pragma once

#include <cstdint>

#include "gtest/gtest.h"
#include "hwy/targets.h"

namespace nes {

// Runs `test` once for each instruction set that this CPU has.
template <typename Test>
void WithEachInstructionSet(Test test) {
  for (int64_t targets = hwy::SupportedTargets(); targets != 0; targets &= targets - 1) {
    SCOPED_TRACE(hwy::TargetName(targets & -targets));
    hwy::SetSupportedTargetsForTest(targets);
    test();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace nes
