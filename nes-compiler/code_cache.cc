#include "nes-compiler/code_cache.h"

#include <algorithm>
#include <utility>

#include "nes-common/status.h"

namespace nes {

absl::StatusOr<std::shared_ptr<const MachineCode>> CodeCache::Get(IrBuilder& ir) {
  constexpr size_t kMostEntries = 64;
  std::string text = ir.Print();
  std::unique_lock lock(mutex_);
  if (const auto hit = std::ranges::find(entries_, text, &Entry::text); hit != entries_.end()) {
    entries_.splice(entries_.begin(), entries_, hit);
    return hit->code;
  }
  ++misses_;
  lock.unlock();
  NES_ASSIGN_OR_RETURN(std::shared_ptr<const MachineCode> code, MachineCode::Compile(ir));
  lock.lock();
  entries_.push_front({.text = std::move(text), .code = code});
  if (entries_.size() > kMostEntries) entries_.pop_back();
  return code;
}

size_t CodeCache::misses() const {
  const std::scoped_lock lock(mutex_);
  return misses_;
}

}  // namespace nes
