// Highway includes this file once for each instruction set, and picks one at run time.
#include "nes-connectors/csv/separator_index.h"

#include <bit>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nes-connectors/csv/separator_index.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace nes::HWY_NAMESPACE {

namespace simd = hwy::HWY_NAMESPACE;

constexpr size_t kStride = 64;
static_assert(kStride <= kTextPadding);

// A bit for each of 64 bytes, set where it equals `wanted`.
HWY_INLINE uint64_t Matches(const char* bytes, char wanted) {
  const simd::CappedTag<uint8_t, kStride> tag;
  const auto pattern = simd::Set(tag, static_cast<uint8_t>(wanted));
  uint64_t bits = 0;
  for (size_t offset = 0; offset < kStride; offset += simd::Lanes(tag)) {
    const auto lanes = simd::LoadU(tag, reinterpret_cast<const uint8_t*>(bytes) + offset);
    uint64_t piece = 0;
    simd::StoreMaskBits(tag, simd::Eq(lanes, pattern), reinterpret_cast<uint8_t*>(&piece));
    bits |= piece << offset;
  }
  return bits;
}

// Writes the positions of the lowest Count bits, and clears them. Without a test for running out:
// writing a few useless entries is cheaper than a mispredicted branch.
template <size_t Count>
HWY_INLINE void WritePositions(uint32_t base, uint64_t& bits, uint32_t*& positions) {
  static_assert(Count <= kIndexSlack);
#pragma clang loop unroll(full) vectorize(disable)
  for (size_t index = 0; index < Count; ++index) {
    *positions++ = base + std::countr_zero(bits);
    bits &= bits - 1;
  }
}

SeparatorCounts Index(Text bytes, char delimiter, char terminator, uint32_t* positions) {
  size_t separators = 0;
  size_t terminators = 0;
  uint64_t quotes = 0;
  for (size_t base = 0; base < bytes.size; base += kStride) {
    const size_t left = bytes.size - base;
    const uint64_t within = left >= kStride ? ~uint64_t{0} : (uint64_t{1} << left) - 1;
    const uint64_t record_ends = Matches(bytes.data + base, terminator) & within;
    uint64_t bits = (Matches(bytes.data + base, delimiter) & within) | record_ends;
    quotes |= Matches(bytes.data + base, '"') & within;

    uint32_t* next = positions + separators;
    separators += std::popcount(bits);
    terminators += std::popcount(record_ends);
    WritePositions<12>(base, bits, next);
    while (bits != 0) WritePositions<8>(base, bits, next);
  }
  return {.separators = separators, .terminators = terminators, .has_quotes = quotes != 0};
}

}  // namespace nes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nes {

HWY_EXPORT(Index);

SeparatorCounts IndexSeparators(Text bytes, char delimiter, char terminator, uint32_t* positions) {
  return HWY_DYNAMIC_DISPATCH(Index)(bytes, delimiter, terminator, positions);
}

}  // namespace nes
#endif
