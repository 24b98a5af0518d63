#pragma once

#include <cstdint>
#include <vector>

#include "nes-operators/clustering/sphere_grid.h"

namespace nes {

// Each point's cluster, or 0 for noise. Clusters count from 1, in the order of their first points.
// A point that is no core point joins the nearest one within `metres`, the earlier on a tie.
// REQUIRES: the coordinates are finite.
std::vector<uint32_t> FindClusters(absl::Span<const GeoPoint> points, double metres,
                                   size_t least_points);

}  // namespace nes
