#include "nes-connectors/json/splitting/shape_tree.h"

#include <algorithm>
#include <utility>

#include "nes-connectors/json/splitting/shape_matching.h"

namespace nes {
namespace {

constexpr size_t kMostEdges = 4096;
constexpr size_t kMostChildren = 12;

using Bracket = ShapeTree::Edge::Bracket;

// With their offsets in the block, ascending.
std::vector<Bracket> ListBrackets(absl::Span<const ShapeTree::Finding> findings) {
  std::vector<Bracket> brackets;
  for (const auto& [value, path, is_scalar] : findings) {
    if (is_scalar) continue;
    brackets.push_back({.offset = value.begin, .path = path, .opens = true});
    brackets.push_back({.offset = value.begin + value.size - 1, .path = path, .opens = false});
  }
  std::ranges::sort(brackets, {}, &Bracket::offset);
  return brackets;
}

// Takes its brackets from the front of `brackets`.
ShapeTree::Edge MakeEdge(uint32_t begin, uint32_t end, absl::Span<const Bracket>& brackets) {
  ShapeTree::Edge edge{.bytes = {.begin = begin, .size = end - begin}};
  for (; !brackets.empty() && brackets.front().offset < end; brackets.remove_prefix(1)) {
    edge.brackets.emplace_back(brackets.front()).offset -= begin;
  }
  return edge;
}

}  // namespace

void ShapeTree::Learn(Extent record, absl::Span<const Finding> findings) {
  const std::vector<Bracket> all_brackets = ListBrackets(findings);
  absl::Span<const Bracket> brackets = all_brackets;
  uint32_t parent = 0;
  uint32_t position = record.begin;
  for (const auto& [value, path, is_scalar] : findings) {
    if (!is_scalar) continue;
    Edge edge = MakeEdge(position, value.begin, brackets);
    edge.path = path;
    parent = Follow(parent, std::move(edge));
    if (parent == Edge::kNone) return;
    position = value.begin + value.size;
  }
  Edge last = MakeEdge(position, record.begin + record.size, brackets);
  last.is_last = true;
  Follow(parent, std::move(last));
}

uint32_t ShapeTree::Follow(uint32_t parent, Edge edge) {
  const auto bytes_of = [&](const Edge& one) {
    return block_.view().substr(one.bytes.begin, one.bytes.size);
  };
  uint32_t* link = &edges_[parent].first_child;
  size_t children = 0;
  for (; *link != Edge::kNone; link = &edges_[*link].sibling, ++children) {
    if (bytes_of(edges_[*link]) == bytes_of(edge)) return *link;
  }
  if (children == kMostChildren || edges_.size() == kMostEdges) return Edge::kNone;
  *link = edges_.size();
  edges_.push_back(std::move(edge));
  return edges_.size() - 1;
}

void ShapeTree::Read(const Extent* records, std::vector<uint32_t>& chosen, Extent* values) const {
  MatchShapes({.edges = edges_.data(),
               .block = block_.data,
               .records = records,
               .path_count = path_count_,
               .values = values},
              chosen);
  std::ranges::sort(chosen);
}

}  // namespace nes
