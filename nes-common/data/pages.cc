#include "nes-common/data/pages.h"

#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <new>

namespace nes {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;

size_t RoundUp(size_t size) { return (size + kHugePage - 1) / kHugePage * kHugePage; }

// Only aligned stretches can be huge pages, so it maps more and gives back the ends.
char* MapHugePages(size_t size) {
  void* mapped =
      mmap(nullptr, size + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  const auto address = reinterpret_cast<uintptr_t>(mapped);
  const size_t skipped = RoundUp(address) - address;
  char* const aligned = static_cast<char*>(mapped) + skipped;
  if (skipped > 0) munmap(mapped, skipped);
  munmap(aligned + size, kHugePage - skipped);
  madvise(aligned, size, MADV_HUGEPAGE);  // Only a wish.
  return aligned;
}

char* Allocate(size_t size) {
  char* bytes =
      size < kHugePage ? static_cast<char*>(std::calloc(size, 1)) : MapHugePages(RoundUp(size));
  if (bytes == nullptr) throw std::bad_alloc();
  return bytes;
}

}  // namespace

Pages::Pages(size_t size)
    : bytes_(size == 0 ? nullptr : Allocate(size), Release{size}), charge_(size) {}

void Pages::Release::operator()(char* bytes) const {
  if (size < kHugePage) {
    std::free(bytes);
  } else {
    munmap(bytes, RoundUp(size));
  }
}

}  // namespace nes
