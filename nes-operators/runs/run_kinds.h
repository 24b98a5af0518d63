// The logic for each kind of Runs. docs/windows.md says what they mean.
#pragma once

#include <memory>

#include "nes-operators/runs/run_logic.h"

namespace nes {

std::unique_ptr<RunLogic> MakeRunLogic(const Sessions& sessions, const Aggregate& aggregate,
                                       std::unique_ptr<const Combiner> combiner);
std::unique_ptr<RunLogic> MakeRunLogic(const RowWindows& windows, const Aggregate& aggregate,
                                       std::unique_ptr<const Combiner> combiner);
std::unique_ptr<RunLogic> MakeRunLogic(const Thresholds& thresholds, const Aggregate& aggregate,
                                       std::unique_ptr<const Combiner> combiner);

}  // namespace nes
