#include "nes-operators/clustering/sphere_grid.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "nes-functions/space/earth.h"

namespace nes {
namespace {

// A cube's diagonal is just under the reach, which so goes two cubes far.
constexpr double kDiagonal = std::numbers::sqrt3 * (1 + 1e-4);
constexpr int64_t kCubesReached = 2;

SphereGrid::Vector PlaceOf(GeoPoint point) {
  const double latitude = Radians(point.latitude);
  const double longitude = Radians(point.longitude);
  const double from_axis = kMeanEarthRadius * std::cos(latitude);
  return {from_axis * std::cos(longitude), from_axis * std::sin(longitude),
          kMeanEarthRadius * std::sin(latitude)};
}

double ChordOf(double metres) {
  const double half_angle = metres / kMeanEarthRadius / 2;
  if (half_angle >= std::numbers::pi / 2) return 3 * kMeanEarthRadius;
  return 2 * kMeanEarthRadius * std::sin(half_angle);
}

}  // namespace

SphereGrid::SphereGrid(absl::Span<const GeoPoint> points, double metres) {
  const double reach = ChordOf(metres);
  squared_reach_ = reach * reach;
  std::vector<std::pair<Cube, Point>> sorted(points.size());
  for (uint32_t number = 0; number < points.size(); ++number) {
    auto& [cube, point] = sorted[number];
    point = {PlaceOf(points[number]), number};
    std::ranges::transform(point.place, cube.begin(), [&](double along) {
      return static_cast<int64_t>(std::floor(along * kDiagonal / reach));
    });
  }
  std::ranges::sort(sorted, {}, &std::pair<Cube, Point>::first);

  std::vector<Cube> cubes;
  for (const auto& [cube, point] : sorted) {
    if (cubes.empty() || cubes.back() != cube) {
      cubes.push_back(cube);
      starts_.push_back(points_.size());
    }
    points_.push_back(point);
  }
  starts_.push_back(points_.size());
  FindNeighbours(cubes);
}

// The cubes are sorted, so those of one column along the last axis lie together, and the place of
// each neighbouring column only ever moves on.
void SphereGrid::FindNeighbours(const std::vector<Cube>& cubes) {
  constexpr int64_t kWidth = (2 * kCubesReached) + 1;
  std::array<uint32_t, kWidth * kWidth> places{};
  around_starts_ = {0};
  for (const auto& [x, y, z] : cubes) {
    for (int64_t column = 0; column < kWidth * kWidth; ++column) {
      const Cube lowest = {x + (column / kWidth) - kCubesReached,
                           y + (column % kWidth) - kCubesReached, z - kCubesReached};
      const Cube highest = {lowest[0], lowest[1], z + kCubesReached};
      uint32_t& place = places[column];
      while (place < cubes.size() && cubes[place] < lowest) ++place;
      for (uint32_t cell = place; cell < cubes.size() && cubes[cell] <= highest; ++cell)
        around_.push_back(cell);
    }
    around_starts_.push_back(around_.size());
  }
}

}  // namespace nes
