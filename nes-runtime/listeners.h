#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "nes-runtime/dataflow/feed.h"

namespace nes {

// Those who want to hear of changes, each for as long as it lives. Its owner's lock guards it.
class Listeners {
 public:
  void Add(const std::shared_ptr<const Wake>& listener) {
    DropExpired();
    listeners_.push_back(listener);
  }

  // Releases `lock` first, since a Wake may call back into the owner.
  void WakeAll(std::unique_lock<std::mutex>& lock) {
    DropExpired();
    const std::vector<Listener> listeners = listeners_;
    lock.unlock();
    for (const Listener& listener : listeners) {
      if (const std::shared_ptr<const Wake> wake = listener.lock()) (*wake)();
    }
  }

 private:
  using Listener = std::weak_ptr<const Wake>;

  void DropExpired() {
    std::erase_if(listeners_, [](const Listener& listener) { return listener.expired(); });
  }

  std::vector<Listener> listeners_;
};

}  // namespace nes
