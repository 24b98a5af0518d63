// Who holds how much of a worker's memory. Containers charge whichever account is current on their
// thread as they grow, so neither operators nor generated code pass one around.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <utility>

#include "absl/status/status.h"

namespace nes {

class MemoryAccount;

// What several accounts may hold together. Safe for concurrent use.
class MemoryBudget {
 public:
  explicit MemoryBudget(uint64_t limit = UINT64_MAX) : limit_(limit) {}

 private:
  friend class MemoryAccount;

  const uint64_t limit_;
  std::atomic<uint64_t> used_ = 0;
  std::mutex mutex_;
  std::set<MemoryAccount*> accounts_;
};

// Safe for concurrent use. Must be owned by a shared_ptr.
class MemoryAccount : public std::enable_shared_from_this<MemoryAccount> {
 public:
  // Makes an account the thread's current one.
  class Scope {
   public:
    explicit Scope(MemoryAccount& account);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    MemoryAccount* outer_;
  };

  // It must see to it that the memory is given up. Called once at most, in some account's Scope.
  using Evict = std::function<void(absl::Status reason)>;

  MemoryAccount(std::shared_ptr<MemoryBudget> budget, Evict evict);
  MemoryAccount(const MemoryAccount&) = delete;
  MemoryAccount& operator=(const MemoryAccount&) = delete;
  ~MemoryAccount();

  uint64_t bytes() const { return bytes_; }

  // If so many more for the current account would exceed its budget, evicts the largest account.
  // Fails if that is the current one. Hold no lock that an Evict takes.
  static absl::Status MakeRoomFor(uint64_t bytes);

 private:
  friend class MemoryCharge;

  void Add(int64_t bytes);
  absl::Status EvictLargest(uint64_t wanted);

  const std::shared_ptr<MemoryBudget> budget_;
  std::atomic<uint64_t> bytes_ = 0;
  // These need the budget's lock.
  Evict evict_;
  absl::Status eviction_;
};

// Some bytes on the account that was current when it first had any, if one was.
class MemoryCharge {
 public:
  MemoryCharge() = default;
  explicit MemoryCharge(size_t bytes) { Set(bytes); }
  MemoryCharge(MemoryCharge&& other) noexcept { *this = std::move(other); }
  MemoryCharge& operator=(MemoryCharge&& other) noexcept;
  ~MemoryCharge() { Set(0); }

  void Set(size_t bytes);
  void Add(size_t bytes) { Set(bytes_ + bytes); }

 private:
  std::shared_ptr<MemoryAccount> account_;
  size_t bytes_ = 0;
};

}  // namespace nes
