#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "nes-connectors/json/splitting/shape_tree.h"

namespace nes {

struct ShapeMatch {
  const ShapeTree::Edge* edges;
  const char* block;
  const Extent* records;
  size_t path_count;
  Extent* values;
};

// The loops of ShapeTree::Read, with the best instructions that this CPU has. They accept no scalar
// that FindMembers would refuse. What is left in `chosen` is in any order.
void MatchShapes(const ShapeMatch& match, std::vector<uint32_t>& chosen);

}  // namespace nes
