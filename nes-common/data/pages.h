#pragma once

#include <cstddef>
#include <memory>

#include "nes-common/data/memory_account.h"

namespace nes {

// Zeroed memory for state that may be large, aligned for any scalar.
//
// A large one comes straight from the kernel, in huge pages where it has them: probing a table of
// millions of keys would otherwise miss the TLB each time, and filling it fault every 4 KiB. What
// is never touched of it then costs nothing, and all goes back to the system at once.
class Pages {
 public:
  Pages() = default;
  explicit Pages(size_t size);

  char* data() const { return bytes_.get(); }
  size_t size() const { return bytes_ == nullptr ? 0 : bytes_.get_deleter().size; }

 private:
  struct Release {
    size_t size;

    void operator()(char* bytes) const;
  };

  std::unique_ptr<char, Release> bytes_;
  MemoryCharge charge_;
};

}  // namespace nes
