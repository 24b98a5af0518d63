// All records take one edge of the tree before any takes the next. Within a record each step waits
// for the one before, but the processor can overlap the steps of many, and predicts their branches.
#include "nes-connectors/json/splitting/shape_matching.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nes-connectors/json/splitting/shape_matching.cc"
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

// Some records, by their numbers.
using Group = absl::Span<uint32_t>;

// Moves the records for which `keeps` holds to the front, and returns those. Its answers only go
// into bits: where shapes part, a branch on them would be mispredicted.
template <typename Keeps>
HWY_INLINE Group Partition(Group group, Keeps keeps) {
  static_assert(ShapeTree::kMostAtOnce <= 64);
  uint64_t answers = 0;
  for (size_t index = 0; index < group.size(); ++index) {
    [[clang::always_inline]] answers |= uint64_t{keeps(group[index])} << index;
  }
  const size_t kept = std::popcount(answers);
  // Each that is too far back changes places with the first that is not kept.
  const uint64_t far_back = kept == group.size() ? 0 : answers >> kept << kept;
  for (uint64_t late = far_back, gaps = ~answers; late != 0; late &= late - 1, gaps &= gaps - 1) {
    std::swap(group[std::countr_zero(late)], group[std::countr_zero(gaps)]);
  }
  return {group.data(), kept};
}

// Returns the position after the scalar, or null. `size` is 0 if it is a null.
HWY_INLINE const char* SkipScalar(const char* first, const char* end, uint32_t& size) {
  const char* const after = *first == '"' ? SkipString(first, end) : SkipLiteral(first, end);
  if (after == nullptr) return nullptr;
  size = after - first;
  if (*first == '"' || IsLiteral({first, size})) return after;
  const bool is_null = absl::string_view(first, std::exchange(size, 0)) == "null";
  return is_null ? after : nullptr;
}

// Takes records along edges, and knows how far each has come.
class Walk {
 public:
  HWY_INLINE Walk(const ShapeMatch& match, Group group) : match_(match) {
    for (const uint32_t record : group) {
      const auto [begin, size] = match.records[record];
      CursorOf(record) = {.next = begin, .end = begin + size};
    }
  }

  // Moves those that take the edge to the front, and returns them.
  HWY_INLINE Group Take(const Edge& edge, Group group) {
    group = KeepAlike(edge, group);
    if (!edge.is_last) return TakeScalars(edge, group);
    for (const uint32_t record : group) NoteBrackets(edge, record);
    return group;
  }

 private:
  struct Cursor {
    uint32_t next;
    uint32_t end;
  };

  HWY_INLINE Cursor& CursorOf(uint32_t record) { return cursors_[record % cursors_.size()]; }
  HWY_INLINE Extent* ValuesOf(uint32_t record) const {
    return match_.values + (record * match_.path_count);
  }

  // Keeps those that go on with the edge's bytes.
  HWY_INLINE Group KeepAlike(const Edge& edge, Group group) {
    const uint32_t size = edge.bytes.size;
    const uint32_t least = edge.is_last ? size : size + 1;
    const uint32_t most_beyond = edge.is_last ? 0 : INT32_MAX;
    // Only the first round meets records that are too short, and it reads within the padding.
    for (uint32_t offset = 0; offset < size; offset += simd::Lanes(kBytes)) {
      const char* const bytes = match_.block + offset;
      const auto wanted = LoadBytes(bytes + edge.bytes.begin);
      const auto within =
          simd::FirstN(kBytes, std::min<size_t>(size - offset, simd::Lanes(kBytes)));
      group = Partition(group, [&](uint32_t record) HWY_ATTR {
        const auto [next, end] = CursorOf(record);
        const bool fits = end - next - least <= most_beyond;
        const bool is_alike =
            simd::AllFalse(kBytes, simd::And(within, simd::Ne(LoadBytes(bytes + next), wanted)));
        return fits && is_alike;
      });
    }
    return group;
  }

  // Keeps those that have a scalar after the edge's bytes, and takes them past it.
  HWY_INLINE Group TakeScalars(const Edge& edge, Group group) {
    const char* const block = match_.block;
    const uint32_t skipped = edge.bytes.size;
    const KeyPaths::Path path = edge.path;
    const bool has_brackets = !edge.brackets.empty();
    return Partition(group, [&](uint32_t record) HWY_ATTR {
      Cursor& cursor = CursorOf(record);
      Extent scalar{.begin = cursor.next + skipped};
      const char* const after = SkipScalar(block + scalar.begin, block + cursor.end, scalar.size);
      if (after == nullptr) return false;
      if (has_brackets) NoteBrackets(edge, record);
      if (path != KeyPaths::kUnwanted) ValuesOf(record)[path] = scalar;
      cursor.next = after - block;
      return true;
    });
  }

  HWY_INLINE void NoteBrackets(const Edge& edge, uint32_t record) {
    const uint32_t start = CursorOf(record).next;
    for (const auto& [offset, path, opens] : edge.brackets) {
      Extent& value = ValuesOf(record)[path];
      if (opens) value.begin = start + offset;
      value.size = start + offset + 1 - value.begin;
    }
  }

  const ShapeMatch match_;
  std::array<Cursor, ShapeTree::kMostAtOnce> cursors_;
};

void MatchShapes(const ShapeMatch& match, std::vector<uint32_t>& chosen) {
  std::vector<uint32_t> records = std::exchange(chosen, {});
  Walk walk(match, absl::MakeSpan(records));
  std::vector<std::pair<uint32_t, Group>> waiting;  // Each before its edge.
  waiting.emplace_back(match.edges[0].first_child, absl::MakeSpan(records));
  while (!waiting.empty()) {
    const auto [index, group] = waiting.back();
    waiting.pop_back();
    if (index == Edge::kNone) {
      chosen.insert(chosen.end(), group.begin(), group.end());
      continue;
    }
    const Edge& edge = match.edges[index];
    const Group taken = walk.Take(edge, group);
    if (taken.size() < group.size())
      waiting.emplace_back(edge.sibling, group.subspan(taken.size()));
    if (!taken.empty() && !edge.is_last) waiting.emplace_back(edge.first_child, taken);
  }
}

}  // namespace nes::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nes {

HWY_EXPORT(MatchShapes);

void MatchShapes(const ShapeMatch& match, std::vector<uint32_t>& chosen) {
  HWY_DYNAMIC_DISPATCH(MatchShapes)(match, chosen);
}

}  // namespace nes
#endif
