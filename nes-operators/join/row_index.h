#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/types/span.h"

namespace nes {

// Finds rows by the hash of their keys. Each bucket's rows lie next to each other, so a lookup
// reads one stretch of memory however many it finds. Immutable.
class RowIndex {
 public:
  struct Entry {
    uint32_t tag;  // The part of the hash that did not choose the bucket.
    uint32_t row;
  };

  // The hash of a row that matches nothing. It is left out.
  static constexpr uint64_t kNoHash = 0;

  static uint32_t TagOf(uint64_t hash) { return static_cast<uint32_t>(hash); }

  // `hashes` has one for each row.
  explicit RowIndex(absl::Span<const uint64_t> hashes);

  // False for nearly all hashes that no row has. It reads far less memory than a lookup does.
  bool MayHold(uint64_t hash) const {
    return (~filter_[hash >> filter_shift_] & MarksOf(hash)) == 0;
  }

  void PrefetchBounds(uint64_t hash) const { __builtin_prefetch(&bounds_[hash >> shift_]); }

  // The rows with that hash are among these, with its tag.
  absl::Span<const Entry> Bucket(uint64_t hash) const {
    const size_t bucket = hash >> shift_;
    return {entries_.data() + bounds_[bucket], bounds_[bucket + 1] - bounds_[bucket]};
  }

  size_t largest_bucket() const { return largest_bucket_; }

 private:
  // Three bits of one word, as in a blocked Bloom filter. The lowest bit of a hash is always set.
  static uint64_t MarksOf(uint64_t hash) {
    const auto mark = [&](int shift) {
      return uint64_t{1} << ((hash >> shift) % 64);
    };
    return mark(1) | mark(7) | mark(13);
  }

  int shift_;
  int filter_shift_;
  std::vector<uint64_t> filter_;
  std::vector<uint32_t> bounds_;
  std::vector<Entry> entries_;
  size_t largest_bucket_ = 0;
};

}  // namespace nes
