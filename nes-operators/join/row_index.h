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

  // The rows with that hash are among these, with its tag.
  absl::Span<const Entry> Bucket(uint64_t hash) const {
    const size_t bucket = hash >> shift_;
    return {entries_.data() + bounds_[bucket], bounds_[bucket + 1] - bounds_[bucket]};
  }

  size_t largest_bucket() const { return largest_bucket_; }

 private:
  int shift_;
  std::vector<uint32_t> bounds_;
  std::vector<Entry> entries_;
  size_t largest_bucket_ = 0;
};

}  // namespace nes
