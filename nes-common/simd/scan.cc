#include "nes-common/simd/scan.h"

#include <algorithm>
#include <bit>
#include <cstring>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nes-common/simd/scan.cc"
#include "hwy/foreach_target.h"
#include "nes-common/simd/strides.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace nes::HWY_NAMESPACE {

bool IsAscii(absl::string_view bytes) {
  const Tag<int8_t> tag;
  auto seen = simd::Zero(tag);
  ForEachStride(bytes, [&](Stride stride) HWY_ATTR {
    for (size_t start = 0; start < Stride::kSize; start += simd::Lanes(tag)) {
      seen =
          simd::Or(seen, simd::LoadU(tag, reinterpret_cast<const int8_t*>(stride.bytes) + start));
    }
  });
  return simd::AllFalse(tag, simd::Lt(seen, simd::Zero(tag)));
}

size_t CountBytes(absl::string_view bytes, char wanted) {
  size_t count = 0;
  ForEachStride(bytes,
                [&](Stride stride) HWY_ATTR { count += std::popcount(stride.Matches(wanted)); });
  return count;
}

size_t ListBytes(absl::string_view bytes, char wanted, uint32_t* positions) {
  size_t count = 0;
  ForEachStride(bytes, [&](Stride stride) HWY_ATTR {
    uint64_t bits = stride.Matches(wanted);
    uint32_t* next = positions + count;
    count += std::popcount(bits);
    do {
      WritePositions<2>(stride.offset, bits, next);
    } while (bits != 0);
  });
  return count;
}

// Only the places that have its first and last byte are compared.
size_t FindText(Text text, absl::string_view wanted) {
  static_assert(Stride::kSize <= kTextPadding);
  if (wanted.empty()) return 0;
  for (size_t offset = 0; offset + wanted.size() <= text.size; offset += Stride::kSize) {
    const size_t places = std::min(text.size - wanted.size() + 1 - offset, Stride::kSize);
    const Stride starts{text.data + offset, offset, UINT64_MAX >> (Stride::kSize - places)};
    const Stride ends{starts.bytes + wanted.size() - 1, offset, starts.within};
    for (uint64_t bits = starts.Matches(wanted.front()) & ends.Matches(wanted.back()); bits != 0;
         bits &= bits - 1) {
      const size_t place = offset + std::countr_zero(bits);
      if (std::memcmp(text.data + place, wanted.data(), wanted.size()) == 0) return place;
    }
  }
  return absl::string_view::npos;
}

// The compiler makes a vector loop of it.
Extremes FindExtremes(absl::Span<const int64_t> values) {
  Extremes extremes;
  for (const int64_t value : values) {
    extremes.least = std::min(extremes.least, value);
    extremes.greatest = std::max(extremes.greatest, value);
  }
  return extremes;
}

}  // namespace nes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nes {

HWY_EXPORT(IsAscii);
HWY_EXPORT(CountBytes);
HWY_EXPORT(ListBytes);
HWY_EXPORT(FindText);
HWY_EXPORT(FindExtremes);

bool IsAscii(absl::string_view bytes) { return HWY_DYNAMIC_DISPATCH(IsAscii)(bytes); }

size_t CountBytes(absl::string_view bytes, char wanted) {
  return HWY_DYNAMIC_DISPATCH(CountBytes)(bytes, wanted);
}

size_t ListBytes(absl::string_view bytes, char wanted, uint32_t* positions) {
  return HWY_DYNAMIC_DISPATCH(ListBytes)(bytes, wanted, positions);
}

size_t FindText(Text text, absl::string_view wanted) {
  return HWY_DYNAMIC_DISPATCH(FindText)(text, wanted);
}

Extremes FindExtremes(absl::Span<const int64_t> values) {
  return HWY_DYNAMIC_DISPATCH(FindExtremes)(values);
}

}  // namespace nes
#endif
