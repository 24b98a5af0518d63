#include "nes-common/data/arena.h"

#include <algorithm>
#include <bit>

namespace nes {
namespace {

// Chunks start small, because a window's state has an arena too and may hold a single key.
constexpr size_t kSmallestChunk = 256;
constexpr size_t kLargestPlainChunk = size_t{4} << 20;

// With chunks that fit exactly, AddressSanitizer sees where each allocation ends.
#if __has_feature(address_sanitizer)
constexpr bool kFitsExactly = true;
#else
constexpr bool kFitsExactly = false;
#endif

}  // namespace

Text Arena::Copy(absl::string_view bytes) {
  char* copy = Allocate<char>(bytes.size());
  std::ranges::copy(bytes, copy);
  return {.data = copy, .size = bytes.size()};
}

void Arena::Reset(size_t kept_bytes) {
  size_t kept_chunks = 0;
  while (kept_chunks < chunks_.size() && chunks_[kept_chunks].size <= kept_bytes) {
    kept_bytes -= chunks_[kept_chunks++].size;
  }
  chunks_.resize(kept_chunks);
  chunk_ = 0;
  used_ = 0;
}

void Arena::MoveToChunkWith(size_t size) {
  while (chunk_ + 1 < chunks_.size()) {
    if (chunks_[++chunk_].size >= size) return;
  }
  const size_t doubled = chunks_.empty() ? kSmallestChunk : 2 * chunks_.back().size;
  const size_t roomy = std::max(std::bit_ceil(size), std::min(doubled, kLargestPlainChunk));
  AddChunk(kFitsExactly ? size : roomy);
}

void Arena::AddChunk(size_t size) {
  chunks_.push_back({std::make_unique_for_overwrite<char[]>(size + kTextPadding), size,
                     MemoryCharge(is_charged_ ? size + kTextPadding + sizeof(Chunk) : 0)});
  chunk_ = chunks_.size() - 1;
}

}  // namespace nes
