#include "nes-common/program/ticker.h"

#include <condition_variable>
#include <mutex>
#include <utility>

namespace nes {

std::jthread StartTicker(std::chrono::milliseconds pause, std::function<void()> on_tick) {
  return std::jthread([pause, on_tick = std::move(on_tick)](const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any never;
    for (std::unique_lock lock(mutex); !stop.stop_requested();) {
      on_tick();
      never.wait_for(lock, stop, pause, [] { return false; });
    }
  });
}

}  // namespace nes
