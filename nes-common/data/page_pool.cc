#include "nes-common/data/page_pool.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace nes {
namespace {

constexpr size_t kSmallestSpare = size_t{32} << 10;  // The allocator reuses smaller ones well.
constexpr size_t kMostSpares = 16;
constexpr uint64_t kLongestStay = 64;

}  // namespace

Pages PagePool::Take(size_t size) {
  Pages spare = TakeSpare(size);
  if (spare.size() == 0) return Pages(size);
  std::memset(spare.data(), 0, size);
  return spare;
}

bool PagePool::HasSpare(size_t size) {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(spares_,
                             [&](const Spare& spare) { return spare.pages.size() == size; });
}

Pages PagePool::TakeSpare(size_t size) {
  const std::scoped_lock lock(mutex_);
  ++takes_;
  while (!spares_.empty() && takes_ - spares_.front().since > kLongestStay) spares_.pop_front();
  if (size < kSmallestSpare) return {};
  const auto fitting =
      std::ranges::find(spares_, size, [](const Spare& spare) { return spare.pages.size(); });
  if (fitting != spares_.end()) {
    Pages pages = std::move(fitting->pages);
    spares_.erase(fitting);
    return pages;
  }
  for (size_t freed = 0; freed < size && !spares_.empty(); spares_.pop_front()) {
    freed += spares_.front().pages.size();
  }
  return {};
}

void PagePool::Return(Pages pages) {
  if (pages.size() < kSmallestSpare) return;
  const std::scoped_lock lock(mutex_);
  if (spares_.size() == kMostSpares) spares_.pop_front();
  spares_.push_back({.pages = std::move(pages), .since = takes_});
}

}  // namespace nes
