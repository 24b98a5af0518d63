#include "nes-common/data/memory_account.h"

#include "absl/strings/str_format.h"

#include "nes-common/quantity.h"

namespace nes {
namespace {

thread_local MemoryAccount* current_account = nullptr;

absl::Status OutOfMemory(uint64_t needed, uint64_t limit) {
  return absl::ResourceExhaustedError(absl::StrFormat(
      "Its state needs %s, more than any other query's here, and the --memory-limit for all is "
      "%s. Use shorter windows or fewer keys, see whether a silent source holds its windows open, "
      "or raise the limit.",
      DescribeBytes(static_cast<double>(needed)), DescribeBytes(static_cast<double>(limit))));
}

}  // namespace

MemoryAccount::Scope::Scope(MemoryAccount& account)
    : outer_(std::exchange(current_account, &account)) {}

MemoryAccount::Scope::~Scope() { current_account = outer_; }

MemoryAccount::MemoryAccount(std::shared_ptr<MemoryBudget> budget, Evict evict)
    : budget_(std::move(budget)), evict_(std::move(evict)) {
  const std::scoped_lock lock(budget_->mutex_);
  budget_->accounts_.insert(this);
}

MemoryAccount::~MemoryAccount() {
  const std::scoped_lock lock(budget_->mutex_);
  budget_->accounts_.erase(this);
}

void MemoryAccount::Add(int64_t bytes) {
  bytes_.fetch_add(bytes, std::memory_order_relaxed);
  budget_->used_.fetch_add(bytes, std::memory_order_relaxed);
}

absl::Status MemoryAccount::MakeRoomFor(uint64_t bytes) {
  MemoryAccount* const own = current_account;
  if (own == nullptr || own->budget_->used_ + bytes <= own->budget_->limit_)
    return absl::OkStatus();
  return own->EvictLargest(bytes);
}

// What evicted accounts still hold is about to be free, and so must not cost another its life.
absl::Status MemoryAccount::EvictLargest(uint64_t wanted) {
  std::unique_lock lock(budget_->mutex_);
  if (!eviction_.ok()) return eviction_;
  MemoryAccount* largest = this;
  uint64_t most = bytes_ + wanted;
  uint64_t total = wanted;
  for (MemoryAccount* account : budget_->accounts_) {
    const uint64_t held = account->eviction_.ok() ? account->bytes() : 0;
    total += held;
    if (held <= most) continue;
    largest = account;
    most = held;
  }
  if (total <= budget_->limit_) return absl::OkStatus();
  const absl::Status reason = largest->eviction_ = OutOfMemory(most, budget_->limit_);
  const Evict evict = std::move(largest->evict_);
  lock.unlock();
  evict(reason);
  return largest == this ? reason : absl::OkStatus();
}

MemoryCharge& MemoryCharge::operator=(MemoryCharge&& other) noexcept {
  Set(0);
  account_ = std::move(other.account_);
  bytes_ = std::exchange(other.bytes_, 0);
  return *this;
}

void MemoryCharge::Set(size_t bytes) {
  if (bytes == bytes_) return;
  if (account_ == nullptr) {
    if (current_account == nullptr) return;
    account_ = current_account->shared_from_this();
  }
  account_->Add(static_cast<int64_t>(bytes - std::exchange(bytes_, bytes)));
}

}  // namespace nes
