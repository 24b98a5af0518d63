// What the code for each instruction set has in common. Include it after hwy/foreach_target.h,
// which compiles a source once for each set; one is then picked at run time. Hence the unusual
// guard.
#if defined(NES_COMMON_SIMD_STRIDES_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NES_COMMON_SIMD_STRIDES_H
#undef NES_COMMON_SIMD_STRIDES_H
#else
#define NES_COMMON_SIMD_STRIDES_H
#endif

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "absl/strings/string_view.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace nes::HWY_NAMESPACE {

namespace simd = hwy::HWY_NAMESPACE;

template <typename Lane>
using Tag = simd::CappedTag<Lane, 64 / sizeof(Lane)>;

// Up to 64 bytes, to be looked at as one bit for each.
struct Stride {
  static constexpr size_t kSize = 64;

  const char* bytes;  // All 64 may be read.
  size_t offset;
  uint64_t within;  // The bits that stand for bytes of the text.

  using Room = std::array<char, kSize>;

  // Reads nothing outside `text`. Its last bytes are copied to `room`, with zeros after them.
  static HWY_INLINE Stride At(absl::string_view text, size_t offset, Room& room) {
    if (offset + kSize <= text.size()) return {text.data() + offset, offset, UINT64_MAX};
    room.fill(0);
    const size_t size = text.copy(room.data(), room.size(), offset);
    return {room.data(), offset, (uint64_t{1} << size) - 1};
  }

  HWY_INLINE uint64_t Matches(char wanted) const {
    const Tag<uint8_t> tag;
    const auto pattern = simd::Set(tag, static_cast<uint8_t>(wanted));
    uint64_t bits = 0;
    for (size_t start = 0; start < kSize; start += simd::Lanes(tag)) {
      const auto lanes = simd::LoadU(tag, reinterpret_cast<const uint8_t*>(bytes) + start);
      uint64_t piece = 0;
      simd::StoreMaskBits(tag, simd::Eq(lanes, pattern), reinterpret_cast<uint8_t*>(&piece));
      bits |= piece << start;
    }
    return bits & within;
  }
};

template <typename Visit>
HWY_INLINE void ForEachStride(absl::string_view text, Visit visit) {
  size_t offset = 0;
  for (; offset + Stride::kSize <= text.size(); offset += Stride::kSize) {
    [[clang::always_inline]] visit(Stride{text.data() + offset, offset, UINT64_MAX});
  }
  if (offset == text.size()) return;
  Stride::Room room;
  [[clang::always_inline]] visit(Stride::At(text, offset, room));
}

// Each bit becomes the parity of those up to it.
HWY_INLINE uint64_t Parities(uint64_t bits) {
  for (int distance = 1; distance < 64; distance *= 2) bits ^= bits << distance;
  return bits;
}

// Writes the positions of the lowest Count bits, and clears them. Without a test for running out:
// writing a few useless entries is cheaper than a mispredicted branch.
template <size_t Count>
HWY_INLINE void WritePositions(uint32_t offset, uint64_t& bits, uint32_t*& positions) {
#pragma clang loop unroll(full) vectorize(disable)
  for (size_t index = 0; index < Count; ++index) {
    *positions++ = offset + std::countr_zero(bits);
    bits &= bits - 1;
  }
}

// Writes the positions of all bits, where about a dozen are usual, and perhaps kIndexSlack more.
HWY_INLINE void WriteManyPositions(uint32_t offset, uint64_t bits, uint32_t* positions) {
#if HWY_TARGET <= HWY_AVX3
  // Only these have an instruction that moves chosen lanes together.
  const Tag<uint32_t> tag;
  auto candidates = simd::Add(simd::Iota(tag, 0), simd::Set(tag, offset));
#pragma clang loop unroll(full)
  for (size_t start = 0; start < Stride::kSize; start += simd::MaxLanes(tag)) {
    const uint64_t piece = bits >> start;
    const auto chosen = simd::LoadMaskBits(tag, reinterpret_cast<const uint8_t*>(&piece));
    simd::StoreU(simd::Compress(candidates, chosen), tag, positions);
    positions += simd::CountTrue(tag, chosen);
    candidates = simd::Add(candidates, simd::Set(tag, simd::MaxLanes(tag)));
  }
#else
  WritePositions<12>(offset, bits, positions);
  while (bits != 0) WritePositions<8>(offset, bits, positions);
#endif
}

}  // namespace nes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
