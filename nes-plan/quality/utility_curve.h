#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace nes {

// What a result is worth, from 0 to 1: straight lines between a few points, and level beyond them.
// Without points it is 1 everywhere.
class UtilityCurve {
 public:
  enum class Axis : uint8_t {
    kDelay,  // In seconds. Utility falls along it.
    kShare,  // From 0 to 1. Utility does not fall along it.
    kValue,
  };

  struct Point {
    double position = 0;
    double utility = 0;
  };

  UtilityCurve() = default;

  // REQUIRES: the positions ascend.
  explicit UtilityCurve(std::vector<Point> points) : points_(std::move(points)) {}

  // Reads points such as "100 MS: 1, 1 SEC: 0" or "25%: 0.5, 100%: 1", in any order.
  static absl::StatusOr<UtilityCurve> Parse(Axis axis, absl::string_view text);

  double At(double position) const;

  const std::vector<Point>& points() const { return points_; }
  bool empty() const { return points_.empty(); }

 private:
  std::vector<Point> points_;
};

}  // namespace nes
