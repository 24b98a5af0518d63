#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace nes {

// Polygons with holes, in a plane.
struct Area {
  struct Point {
    double x = 0;
    double y = 0;

    bool operator==(const Point&) const = default;
  };
  using Ring = std::vector<Point>;    // Ends with its first point.
  using Polygon = std::vector<Ring>;  // The outline, then the holes.

  // Reads a POLYGON or a MULTIPOLYGON in well-known text.
  static absl::StatusOr<Area> Prepare(absl::string_view text);

  // A point on an edge is covered.
  bool Covers(Point point) const;

  std::vector<Polygon> polygons;
};

}  // namespace nes
