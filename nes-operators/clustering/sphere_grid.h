#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "absl/types/span.h"

namespace nes {

// In degrees.
struct GeoPoint {
  double latitude = 0;
  double longitude = 0;
};

// Points on the Earth, sorted into cubes of space. A straight line through the Earth grows with the
// way over its surface, so neither the date line nor a pole is anything special. All points of one
// cell are within the reach of each other.
class SphereGrid {
 public:
  using Vector = std::array<double, 3>;  // In metres from the centre.

  struct Point {
    Vector place;
    uint32_t number = 0;  // Among those that were given.
  };

  // `metres` is the reach, over the surface. REQUIRES: the coordinates are finite.
  SphereGrid(absl::Span<const GeoPoint> points, double metres);

  size_t cells() const { return starts_.size() - 1; }

  // They may be reordered.
  absl::Span<Point> PointsOf(size_t cell) {
    return absl::MakeSpan(points_).subspan(starts_[cell], starts_[cell + 1] - starts_[cell]);
  }

  // The cells that may have points within the reach of this one's, itself included.
  absl::Span<const uint32_t> Around(size_t cell) const {
    return absl::MakeSpan(around_).subspan(around_starts_[cell],
                                           around_starts_[cell + 1] - around_starts_[cell]);
  }

  static double SquaredDistance(const Vector& one, const Vector& other) {
    double sum = 0;
    for (size_t axis = 0; axis < one.size(); ++axis)
      sum += (one[axis] - other[axis]) * (one[axis] - other[axis]);
    return sum;
  }

  bool AreNear(const Vector& one, const Vector& other) const {
    return SquaredDistance(one, other) <= squared_reach_;
  }

 private:
  using Cube = std::array<int64_t, 3>;

  void FindNeighbours(const std::vector<Cube>& cubes);

  double squared_reach_;
  std::vector<Point> points_;
  std::vector<size_t> starts_;
  std::vector<uint32_t> around_;
  std::vector<size_t> around_starts_;
};

}  // namespace nes
