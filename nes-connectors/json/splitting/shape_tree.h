#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/types/span.h"

#include "nes-connectors/json/key_paths.h"
#include "nes-connectors/json/splitting/record_list.h"

namespace nes {

// Whether a token may stand as a value. Numbers are judged only when they are converted. NaN and
// Infinity are not JSON, but Python writes them.
inline bool IsLiteral(absl::string_view token) {
  // One test for digits and the minus, between which a branch would be mispredicted.
  constexpr uint64_t kNumberStarts = (uint64_t{0x3FF} << '0') | (uint64_t{1} << '-');
  const auto first = static_cast<uint8_t>(token[0]);
  return (first < 64 && ((kNumberStarts >> first) & 1) != 0) || token == "true" ||
         token == "false" || token == "NaN" || token == "Infinity";
}

// Reads records by their likeness to earlier ones of the same block.
//
// A device writes the same keys, brackets and blanks each time; only the scalars between them
// change. A record that has the very bytes of a valid one between its scalars is valid too, and has
// its members in the same places. Checking that takes a fraction of the time that parsing does.
// Shapes share their common start, so optional keys and arrays of several lengths are just
// branches.
class ShapeTree {
 public:
  // So many records stay in the first-level cache while they are read together.
  static constexpr size_t kMostAtOnce = 64;

  // What parsing found in a record.
  struct Finding {
    Extent value;  // As it was written, also if it is null.
    KeyPaths::Path path;
    bool is_scalar;
  };

  // The bytes that lead up to a scalar, or to the end of the record.
  struct Edge {
    // The start or end of an object or array that some path stands for.
    struct Bracket {
      uint32_t offset;
      KeyPaths::Path path;
      bool opens;
    };

    static constexpr uint32_t kNone = 0;  // The first edge is only the root.

    Extent bytes;
    KeyPaths::Path path = KeyPaths::kUnwanted;  // Of the scalar.
    bool is_last = false;
    uint32_t first_child = kNone;
    uint32_t sibling = kNone;
    std::vector<Bracket> brackets;
  };

  // Extents refer to `block`. REQUIRES: that is valid UTF-8.
  ShapeTree(Text block, size_t path_count) : block_(block), path_count_(path_count) {}

  // `findings` has all scalars, and the objects and arrays that have a path, in the order in which
  // they end. A shape that would make the tree too large or bushy is learned only in part.
  void Learn(Extent record, absl::Span<const Finding> findings);

  // Fills in the values, as MemberTable has them, of the `chosen` among `records`. Leaves in
  // `chosen`, ascending, those whose shape is unknown. REQUIRES: they lie among kMostAtOnce
  // consecutive ones, and their values are empty, or what an earlier call left.
  void Read(const Extent* records, std::vector<uint32_t>& chosen, Extent* values) const;

 private:
  // Returns the child of `parent` that is like `edge`, which it may add, or else kNone.
  uint32_t Follow(uint32_t parent, Edge edge);

  Text block_;
  size_t path_count_;
  std::vector<Edge> edges_ = {Edge()};
};

}  // namespace nes
