// For sinks, and for whatever else waits on its own thread. These call AnnounceLongWait.
#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/time/time.h"

namespace nes {

// What a call returns that has given up because a stop was requested.
absl::Status Stopped();

absl::Status WaitUntil(absl::FunctionRef<bool()> condition, std::condition_variable_any& changed,
                       std::unique_lock<std::mutex>& lock, const std::stop_token& stop);

absl::Status Pause(absl::Duration length, const std::stop_token& stop);

// The pauses between attempts to reach a peer, which double up to two seconds.
class Backoff {
 public:
  absl::Duration Next();
  void Reset() { *this = {}; }

 private:
  absl::Duration next_ = absl::Milliseconds(50);
};

}  // namespace nes
