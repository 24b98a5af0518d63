#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <vector>

#include "absl/strings/string_view.h"

#include "nes-common/data/memory_account.h"
#include "nes-common/data/text.h"

namespace nes {

// Hands out memory from chunks that it keeps, and takes it all back at once. Each thread of the
// task queue has one, which is the pool that blocks and batches come from: after the first few
// tasks nothing is allocated, and the same memory stays warm in that core's cache.
//
// Every allocation is uninitialised and is followed by kTextPadding readable bytes. Not safe for
// concurrent use.
class Arena {
 public:
  // Takes back, when it ends, what was allocated during its life.
  class Scope {
   public:
    explicit Scope(Arena& arena) : arena_(arena), chunk_(arena.chunk_), used_(arena.used_) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
      arena_.chunk_ = chunk_;
      arena_.used_ = used_;
    }

   private:
    Arena& arena_;
    size_t chunk_;
    size_t used_;
  };

  // One that serves many queries in turn, and so is charged to no MemoryAccount.
  static Arena ForScratch() {
    Arena arena;
    arena.is_charged_ = false;
    return arena;
  }

  template <typename Element>
  Element* Allocate(size_t count) {
    static_assert(std::is_trivially_copyable_v<Element>);
    return static_cast<Element*>(AllocateBytes(count * sizeof(Element), alignof(Element)));
  }

  // REQUIRES: `alignment` is a power of two, at most 16.
  void* AllocateBytes(size_t size, size_t alignment) {
    size_t start = (used_ + alignment - 1) & ~(alignment - 1);
    if (chunks_.empty() || start + size > chunks_[chunk_].size) [[unlikely]] {
      MoveToChunkWith(size);
      start = 0;
    }
    used_ = start + size;
    return chunks_[chunk_].bytes.get() + start;
  }

  Text Copy(absl::string_view bytes);

  // The same, and faster.
  Text Copy(Text text) {
    char* const copy = Allocate<char>(text.size);
    CopyLoosely(text, copy);
    return {.data = copy, .size = text.size};
  }

  // For a new arena: its first chunk is to have just this size.
  void Reserve(size_t size) { AddChunk(size); }

  // Takes everything back, and frees the chunks beyond the first `kept_bytes`.
  void Reset(size_t kept_bytes);

 private:
  struct Chunk {
    std::unique_ptr<char[]> bytes;
    size_t size;
    MemoryCharge charge;
  };

  void MoveToChunkWith(size_t size);
  void AddChunk(size_t size);

  std::vector<Chunk> chunks_;
  size_t chunk_ = 0;  // The one being filled.
  size_t used_ = 0;   // Of that chunk.
  bool is_charged_ = true;
};

}  // namespace nes
