#pragma once

#include <cstddef>

#include "nes-connectors/json/shape_tree.h"

namespace nes {

// The loop of ShapeTree::Read, with the best instructions that this CPU has. It accepts no scalar
// that FindMembers would refuse.
size_t MatchShapes(const ShapeTree::Edge* edges, const char* block,
                   absl::Span<const Extent> records, size_t path_count, Extent* values);

}  // namespace nes
