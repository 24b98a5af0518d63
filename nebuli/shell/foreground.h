#pragma once

#include <functional>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/time/time.h"

#include "nebuli/client.h"
#include "nebuli/shell/input/signals.h"

namespace nes {

// Runs what the shell waits for on another thread, so that it can answer Ctrl-C meanwhile.
class Foreground {
 public:
  // To the first Ctrl-C. A second one always cancels the work's calls at once.
  struct Reaction {
    std::function<void(const Client&)> wind_down;  // Called on a thread of its own, if set.
    absl::Duration patience;                       // Before the work's calls are cancelled.
  };

  // Both must outlive this.
  Foreground(const Client& client, Signals& signals) : client_(client), signals_(signals) {}

  // If `was_interrupted()` already, reacts at once.
  absl::Status Run(absl::FunctionRef<absl::Status(const Client&)> work, const Reaction& reaction);

  // Also by a request to end the process.
  bool was_interrupted() const { return was_interrupted_; }
  void ForgetInterruption() { was_interrupted_ = false; }

 private:
  const Client& client_;
  Signals& signals_;
  bool was_interrupted_ = false;
};

}  // namespace nes
