#include "nes-operators/clustering/dbscan.h"

#include <algorithm>
#include <optional>
#include <tuple>

#include "boost/pending/disjoint_sets.hpp"

namespace nes {
namespace {

using Point = SphereGrid::Point;
using Points = absl::Span<const Point>;
using Vector = SphereGrid::Vector;

// The smallest that holds some points, and is parallel to the axes.
struct Box {
  Vector least;
  Vector greatest;

  static Box Around(Points points) {
    Box box{points[0].place, points[0].place};
    for (const Point& point : points) {
      for (size_t axis = 0; axis < point.place.size(); ++axis) {
        box.least[axis] = std::min(box.least[axis], point.place[axis]);
        box.greatest[axis] = std::max(box.greatest[axis], point.place[axis]);
      }
    }
    return box;
  }

  Vector NearestTo(Vector place) const {
    for (size_t axis = 0; axis < place.size(); ++axis)
      place[axis] = std::clamp(place[axis], least[axis], greatest[axis]);
    return place;
  }
};

// The core points of one cell are all in one cluster, so it is cells that it joins.
class ClusterSearch {
 public:
  ClusterSearch(absl::Span<const GeoPoint> points, double metres, size_t least_points)
      : size_(points.size()),
        least_points_(least_points),
        grid_(points, metres),
        sets_(grid_.cells()) {}

  std::vector<uint32_t> Run() {
    for (size_t cell = 0; cell < grid_.cells(); ++cell) FindCores(cell);
    for (size_t cell = 0; cell < grid_.cells(); ++cell) JoinNeighbours(cell);
    return NumberClusters();
  }

 private:
  struct Cores {
    Points points;  // The cell's first.
    Box box;
  };

  bool IsCore(const Point& point, size_t cell) {
    size_t count = 0;
    for (const uint32_t other_cell : grid_.Around(cell)) {
      for (const Point& other : grid_.PointsOf(other_cell)) {
        if (grid_.AreNear(point.place, other.place) && ++count >= least_points_) return true;
      }
    }
    return false;
  }

  void FindCores(size_t cell) {
    const absl::Span<Point> points = grid_.PointsOf(cell);
    size_t around = 0;
    for (const uint32_t other : grid_.Around(cell)) around += grid_.PointsOf(other).size();
    size_t count = 0;
    for (size_t index = 0; index < points.size() && around >= least_points_; ++index) {
      if (points.size() >= least_points_ || IsCore(points[index], cell))
        std::swap(points[count++], points[index]);
    }
    cores_.push_back({points.first(count), count == 0 ? Box() : Box::Around(points.first(count))});
  }

  bool Reaches(const Point& point, const Cores& cores) const {
    return !cores.points.empty() && grid_.AreNear(point.place, cores.box.NearestTo(point.place));
  }

  // The boxes spare it comparing all pairs of two crowds that are apart.
  bool Touch(const Cores& one, const Cores& other) {
    candidates_.clear();
    std::ranges::copy_if(other.points, std::back_inserter(candidates_),
                         [&](const Point& point) { return Reaches(point, one); });
    return std::ranges::any_of(one.points, [&](const Point& point) {
      return Reaches(point, other) && std::ranges::any_of(candidates_, [&](const Point& candidate) {
               return grid_.AreNear(point.place, candidate.place);
             });
    });
  }

  void JoinNeighbours(size_t cell) {
    if (cores_[cell].points.empty()) return;
    for (const size_t other : grid_.Around(cell)) {
      if (other < cell && sets_.find_set(cell) != sets_.find_set(other) &&
          Touch(cores_[cell], cores_[other]))
        sets_.union_set(cell, other);
    }
  }

  // The cell of the nearest core point, if one is within reach.
  std::optional<size_t> FindHome(const Point& point, size_t cell) const {
    std::optional<std::tuple<double, uint32_t, size_t>> best;
    for (const size_t other : grid_.Around(cell)) {
      if (!Reaches(point, cores_[other])) continue;
      for (const Point& core : cores_[other].points) {
        if (!grid_.AreNear(point.place, core.place)) continue;
        const std::tuple next(SphereGrid::SquaredDistance(point.place, core.place), core.number,
                              other);
        best = std::min(best.value_or(next), next);
      }
    }
    return best ? std::optional(std::get<2>(*best)) : std::nullopt;
  }

  std::vector<uint32_t> NumberClusters() {
    std::vector<std::optional<size_t>> homes(size_);
    for (size_t cell = 0; cell < grid_.cells(); ++cell) {
      const Points points = grid_.PointsOf(cell);
      for (size_t index = 0; index < points.size(); ++index) {
        const bool is_core = index < cores_[cell].points.size();
        homes[points[index].number] = is_core ? cell : FindHome(points[index], cell);
      }
    }
    std::vector<uint32_t> numbers(grid_.cells());  // By the cell that stands for its set.
    std::vector<uint32_t> clusters(size_);
    uint32_t count = 0;
    for (size_t point = 0; point < size_; ++point) {
      if (!homes[point]) continue;
      uint32_t& number = numbers[sets_.find_set(*homes[point])];
      if (number == 0) number = ++count;
      clusters[point] = number;
    }
    return clusters;
  }

  const size_t size_;
  const size_t least_points_;
  SphereGrid grid_;
  boost::disjoint_sets_with_storage<> sets_;
  std::vector<Cores> cores_;  // By cell.
  std::vector<Point> candidates_;
};

}  // namespace

std::vector<uint32_t> FindClusters(absl::Span<const GeoPoint> points, double metres,
                                   size_t least_points) {
  return ClusterSearch(points, metres, least_points).Run();
}

}  // namespace nes
