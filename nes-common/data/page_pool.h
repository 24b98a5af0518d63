#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>

#include "nes-common/data/pages.h"

namespace nes {

// Keeps Pages for their next user. One window's state tends to be as large as the last one's, and
// clearing memory is quicker than getting it from the kernel anew. What it keeps gives way to what
// it must allocate, so it does not raise the peak. Safe for concurrent use.
class PagePool {
 public:
  // They are zeroed.
  Pages Take(size_t size);

  void Return(Pages pages);

  // Whether Take would now need no new memory.
  bool HasSpare(size_t size);

 private:
  struct Spare {
    Pages pages;
    uint64_t since;  // In calls of Take.
  };

  // Empty if there are none of that size.
  Pages TakeSpare(size_t size);

  std::mutex mutex_;
  std::deque<Spare> spares_;  // Oldest first.
  uint64_t takes_ = 0;
};

}  // namespace nes
