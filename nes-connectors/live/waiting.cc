#include "nes-connectors/live/waiting.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "nes-common/program/long_wait.h"

namespace nes {

absl::Status Stopped() { return absl::CancelledError("The query has ended."); }

absl::Status WaitUntil(absl::FunctionRef<bool()> condition, std::condition_variable_any& changed,
                       std::unique_lock<std::mutex>& lock, const std::stop_token& stop) {
  constexpr std::chrono::milliseconds kShortWait(5);
  if (changed.wait_for(lock, stop, kShortWait, condition)) return absl::OkStatus();
  AnnounceLongWait();
  return changed.wait(lock, stop, condition) ? absl::OkStatus() : Stopped();
}

absl::Status Pause(absl::Duration length, const std::stop_token& stop) {
  AnnounceLongWait();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  const auto bounded = absl::ToChronoNanoseconds(std::min(length, absl::Hours(24 * 366)));
  std::condition_variable_any().wait_for(lock, stop, bounded, [] { return false; });
  return stop.stop_requested() ? Stopped() : absl::OkStatus();
}

absl::Duration Backoff::Next() {
  return std::exchange(next_, std::min(next_ * 2, absl::Seconds(2)));
}

}  // namespace nes
