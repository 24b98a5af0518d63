// Makes a live source of a finite one, by letting out its records at a pace.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "nes-runtime/input/opened_input.h"

namespace nes {

// For the Declaration of a source that can be replayed.
std::vector<OptionDeclaration> WithPacingOptions(std::vector<OptionDeclaration> options);
absl::Status CheckPacingOptions(const Options& options);

bool IsPaced(const Options& options);

// Whether it is paced by event time, and nothing says yet at which time that begins.
bool FollowsEventTime(const Options& options);
Options::Values ReplayFrom(absl::Time time);

// The first time in the column that paces the replay, if the sample has one.
absl::StatusOr<std::optional<absl::Time>> FirstTimeIn(InputStart start,
                                                      const Expectation& expected);

// After being held back, the result catches up as fast as it can. REQUIRES: IsPaced.
absl::StatusOr<OpenedInput> Replay(std::unique_ptr<Source> source, Interpretation interpretation,
                                   const Expectation& expected, IoPool& io);

}  // namespace nes
