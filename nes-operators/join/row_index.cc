#include "nes-operators/join/row_index.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace nes {

namespace {

constexpr int kLogBucketsPerFilterWord = 3;

}  // namespace

// A counting sort by bucket.
RowIndex::RowIndex(absl::Span<const uint64_t> hashes)
    : shift_(std::countl_zero(uint64_t{hashes.size()} | 1)),
      filter_shift_(std::min(shift_ + kLogBucketsPerFilterWord, 63)),
      filter_(size_t{1} << (64 - filter_shift_)),
      bounds_((size_t{1} << (64 - shift_)) + 1) {
  for (const uint64_t hash : hashes) {
    if (hash == kNoHash) continue;
    ++bounds_[hash >> shift_];
    filter_[hash >> filter_shift_] |= MarksOf(hash);
  }
  largest_bucket_ = std::ranges::max(bounds_);
  std::partial_sum(bounds_.begin(), bounds_.end(), bounds_.begin());
  entries_.resize(bounds_.back());
  // Each bound moves from the end of its bucket to the start.
  for (size_t row = hashes.size(); row-- > 0;) {
    if (hashes[row] == kNoHash) continue;
    entries_[--bounds_[hashes[row] >> shift_]] = {TagOf(hashes[row]), static_cast<uint32_t>(row)};
  }
}

}  // namespace nes
