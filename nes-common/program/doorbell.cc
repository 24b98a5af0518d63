#include "nes-common/program/doorbell.h"

#include <chrono>
#include <utility>

#include "nes-common/program/long_wait.h"

namespace nes {

void Doorbell::Ring() {
  const std::scoped_lock lock(mutex_);
  has_rung_ = true;
  rung_.notify_all();
}

bool Doorbell::Await(const std::stop_token& stop) {
  constexpr std::chrono::milliseconds kShortWait(5);
  const auto take_ring = [&] {
    return std::exchange(has_rung_, false);
  };
  std::unique_lock lock(mutex_);
  if (rung_.wait_for(lock, stop, kShortWait, take_ring)) return true;
  AnnounceLongWait();
  return rung_.wait(lock, stop, take_ring);
}

}  // namespace nes
