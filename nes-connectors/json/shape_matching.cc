#include "nes-connectors/json/shape_matching.h"

#include <algorithm>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nes-connectors/json/shape_matching.cc"
#include "hwy/foreach_target.h"
#include "nes-common/simd/strides.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace nes::HWY_NAMESPACE {

using Edge = ShapeTree::Edge;

// Each search begins within the record, so it reads no further than the block's padding.
constexpr simd::CappedTag<int8_t, 32> kBytes;
static_assert(simd::MaxLanes(kBytes) < kTextPadding);

HWY_INLINE auto LoadBytes(const char* bytes) {
  return simd::LoadU(kBytes, reinterpret_cast<const int8_t*>(bytes));
}

HWY_INLINE bool AreAlike(const char* left, const char* right, size_t size) {
  for (size_t offset = 0; offset < size; offset += simd::Lanes(kBytes)) {
    const intptr_t difference =
        simd::FindFirstTrue(kBytes, simd::Ne(LoadBytes(left + offset), LoadBytes(right + offset)));
    if (difference >= 0) return offset + difference >= size;
  }
  return true;
}

// The first byte for which `stops` holds, or some position from `end` on.
template <typename Stops>
HWY_INLINE const char* FindStop(const char* next, const char* end, Stops stops) {
  for (; next < end; next += simd::Lanes(kBytes)) {
    const intptr_t stop = simd::FindFirstTrue(kBytes, stops(LoadBytes(next)));
    if (stop >= 0) return next + stop;
  }
  return next;
}

// These return the position after the scalar, or null. A record ends with a brace, never with one.

HWY_INLINE const char* SkipString(const char* quote, const char* end) {
  const auto is_special = [](auto bytes) HWY_ATTR {
    const auto is_control =
        simd::Eq(simd::And(bytes, simd::Set(kBytes, ~0x1F)), simd::Zero(kBytes));
    return simd::Or(is_control, simd::Or(simd::Eq(bytes, simd::Set(kBytes, '"')),
                                         simd::Eq(bytes, simd::Set(kBytes, '\\'))));
  };
  for (const char* next = quote + 1;; next += 2) {
    next = FindStop(next, end, is_special);
    if (next + 1 >= end) return nullptr;
    if (*next == '"') return next + 1;
    if (*next != '\\' || static_cast<uint8_t>(next[1]) < ' ') return nullptr;
  }
}

HWY_INLINE const char* SkipLiteral(const char* first, const char* end) {
  // As signed bytes, those beyond ASCII come first. One bit turns square brackets into braces.
  const auto is_foreign = [](auto bytes) HWY_ATTR {
    const auto is_bracket =
        simd::Gt(simd::Or(bytes, simd::Set(kBytes, 0x20)), simd::Set(kBytes, 'z'));
    const auto is_separator =
        simd::Or(simd::Eq(bytes, simd::Set(kBytes, ',')), simd::Eq(bytes, simd::Set(kBytes, ':')));
    return simd::Or(simd::Lt(bytes, simd::Set(kBytes, '+')), simd::Or(is_bracket, is_separator));
  };
  const char* const next = FindStop(first, end, is_foreign);
  return next == first || next >= end ? nullptr : next;
}

// Reads one record.
struct Walk {
  const char* block;
  const char* next;
  const char* end;
  Extent* values;

  // Takes the edge and the scalar after it, if both are there.
  HWY_INLINE bool Take(const Edge& edge) {
    const size_t left = end - next;
    const bool fits = edge.is_last ? edge.bytes.size == left : edge.bytes.size < left;
    if (!fits || !AreAlike(next, block + edge.bytes.begin, edge.bytes.size)) return false;
    const uint32_t start = next - block;
    Extent scalar;
    if (!edge.is_last && !TakeScalar(next + edge.bytes.size, scalar)) return false;
    for (const auto& [offset, path, opens] : edge.brackets) {
      if (opens) values[path].begin = start + offset;
      values[path].size = start + offset + 1 - values[path].begin;
    }
    if (edge.path != KeyPaths::kUnwanted) values[edge.path] = scalar;
    return true;
  }

  HWY_INLINE bool TakeScalar(const char* first, Extent& scalar) {
    const char* const after = *first == '"' ? SkipString(first, end) : SkipLiteral(first, end);
    if (after == nullptr) return false;
    absl::string_view token(first, after - first);
    if (*first != '"' && !IsLiteral(token)) {
      if (token != "null") return false;
      token.remove_suffix(token.size());
    }
    scalar = {.begin = static_cast<uint32_t>(first - block),
              .size = static_cast<uint32_t>(token.size())};
    next = after;
    return true;
  }
};

HWY_INLINE bool MatchRecord(const Edge* edges, Walk walk) {
  for (uint32_t index = edges[0].first_child; index != Edge::kNone;) {
    const Edge& edge = edges[index];
    if (!walk.Take(edge)) {
      index = edge.sibling;
    } else if (edge.is_last) {
      return true;
    } else {
      index = edge.first_child;
    }
  }
  return false;
}

size_t MatchShapes(const Edge* edges, const char* block, absl::Span<const Extent> records,
                   size_t path_count, Extent* values) {
  for (size_t count = 0; count < records.size(); ++count, values += path_count) {
    const char* const begin = block + records[count].begin;
    std::fill_n(values, path_count, Extent());
    if (!MatchRecord(edges, {block, begin, begin + records[count].size, values})) return count;
  }
  return records.size();
}

}  // namespace nes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nes {

HWY_EXPORT(MatchShapes);

size_t MatchShapes(const ShapeTree::Edge* edges, const char* block,
                   absl::Span<const Extent> records, size_t path_count, Extent* values) {
  return HWY_DYNAMIC_DISPATCH(MatchShapes)(edges, block, records, path_count, values);
}

}  // namespace nes
#endif
