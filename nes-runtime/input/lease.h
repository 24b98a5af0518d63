#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>

namespace nes {

// Ties what a shared source sets up at its peer, such as a session, to the queries that need it.
// Safe for concurrent use.
class Lease {
 public:
  Lease(uint64_t id, bool outlasts_restarts) : id_(id), outlasts_restarts_(outlasts_restarts) {}
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease() {
    if (holds_ == 0 && clean_up_ != nullptr) clean_up_();
  }

  // Unique among all sources anywhere. One that goes on after a restart has the same again.
  uint64_t id() const { return id_; }

  // Whether its worker has a data directory.
  bool outlasts_restarts() const { return outlasts_restarts_; }

  // `clean_up` is called, on any thread, once the source has gone and no restart will bring it
  // back. It must not block.
  void AtEnd(std::function<void()> clean_up) {
    const std::scoped_lock lock(mutex_);
    clean_up_ = std::move(clean_up);
  }

  // For the runtime, which holds it for as long as the source's log is on disk.
  void Hold() { ++holds_; }
  void Release() { --holds_; }

 private:
  const uint64_t id_;
  const bool outlasts_restarts_;
  std::atomic<int> holds_ = 0;
  std::mutex mutex_;
  std::function<void()> clean_up_;
};

}  // namespace nes
