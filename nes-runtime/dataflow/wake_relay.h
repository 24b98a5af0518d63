#pragma once

#include <memory>
#include <mutex>
#include <utility>

#include "nes-runtime/dataflow/feed.h"

namespace nes {

// For a source or an outlet that is started once, but serves one dataflow after another. Not safe
// for concurrent use, except for the Wake that it gives.
class WakeRelay {
 public:
  // From now on it is `wake` that is called. Only the first time, returns the Wake to start with.
  Wake PassTo(Wake wake) {
    const bool is_first = target_ == nullptr;
    if (is_first) target_ = std::make_shared<Target>();
    const std::scoped_lock lock(target_->mutex);
    target_->wake = std::move(wake);
    return is_first ? Wake(std::bind_front(&Target::Call, target_)) : nullptr;
  }

 private:
  struct Target {
    std::mutex mutex;
    Wake wake;

    void Call() {
      std::unique_lock lock(mutex);
      const Wake current = wake;
      lock.unlock();
      current();
    }
  };

  std::shared_ptr<Target> target_;
};

}  // namespace nes
