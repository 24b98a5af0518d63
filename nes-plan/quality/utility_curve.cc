#include "nes-plan/quality/utility_curve.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-common/time/duration.h"

namespace nes {
namespace {

using Axis = UtilityCurve::Axis;
using Point = UtilityCurve::Point;

constexpr size_t kMostPoints = 32;
constexpr absl::Duration kLongestDelay = absl::Hours(48);
constexpr double kLargestValue = 1e300;

const char* ExampleOf(Axis axis) {
  if (axis == Axis::kDelay) return "'100 MS: 1, 1 SEC: 0'";
  return axis == Axis::kShare ? "'25%: 0.5, 100%: 1'" : "'20: 0.1, 90: 1'";
}

absl::StatusOr<double> ReadFraction(absl::string_view text, const char* what) {
  absl::string_view digits = text;
  const double whole = absl::ConsumeSuffix(&digits, "%") ? 100 : 1;
  double number = 0;
  if (absl::SimpleAtod(digits, &number) && number >= 0 && number <= whole) return number / whole;
  return InvalidInput("A %s is from 0 to 1, or from 0%% to 100%%, but this is %s.", what,
                      Excerpt(text));
}

absl::StatusOr<double> ReadPosition(Axis axis, absl::string_view text) {
  if (axis == Axis::kShare) return ReadFraction(text, "share");
  if (axis == Axis::kDelay) {
    NES_ASSIGN_OR_RETURN(const absl::Duration delay, ParseDuration(text));
    if (delay > kLongestDelay) return InvalidInput("A delay may be at most '2 DAYS'.");
    return absl::ToDoubleSeconds(delay);
  }
  double value = 0;
  if (absl::SimpleAtod(text, &value) && std::abs(value) <= kLargestValue) return value;
  return InvalidInput("A value is a number, but this is %s.", Excerpt(text));
}

absl::StatusOr<Point> ReadPoint(Axis axis, absl::string_view text) {
  const std::vector<absl::string_view> parts = absl::StrSplit(text, ':');
  if (parts.size() != 2) {
    return InvalidInput("%s is no point. Write each with its utility after a colon, as in %s.",
                        Excerpt(absl::StripAsciiWhitespace(text)), ExampleOf(axis));
  }
  Point point;
  NES_ASSIGN_OR_RETURN(point.position, ReadPosition(axis, absl::StripAsciiWhitespace(parts[0])));
  NES_ASSIGN_OR_RETURN(point.utility,
                       ReadFraction(absl::StripAsciiWhitespace(parts[1]), "utility"));
  return point;
}

absl::Status CheckShape(Axis axis, const std::vector<Point>& points) {
  if (std::ranges::adjacent_find(points, {}, &Point::position) != points.end())
    return InvalidInput("Two points lie at the same place. Remove one.");
  const bool falls = std::ranges::is_sorted(points, std::greater(), &Point::utility) &&
                     points.back().utility < points.front().utility;
  if (axis == Axis::kDelay && !falls)
    return InvalidInput("Utility must fall with delay, as in %s.", ExampleOf(axis));
  if (axis == Axis::kShare && !std::ranges::is_sorted(points, {}, &Point::utility))
    return InvalidInput("Utility must rise with the share that is kept, as in %s.",
                        ExampleOf(axis));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<UtilityCurve> UtilityCurve::Parse(Axis axis, absl::string_view text) {
  std::vector<Point> points;
  for (const absl::string_view part : absl::StrSplit(text, ',', absl::SkipWhitespace())) {
    if (points.size() == kMostPoints)
      return InvalidInput("A utility may have %d points.", kMostPoints);
    NES_ASSIGN_OR_RETURN(points.emplace_back(), ReadPoint(axis, part));
  }
  if (points.size() < 2)
    return InvalidInput("A utility needs two points or more, as in %s.", ExampleOf(axis));
  std::ranges::sort(points, {}, &Point::position);
  NES_RETURN_IF_ERROR(CheckShape(axis, points));
  return UtilityCurve(std::move(points));
}

double UtilityCurve::At(double position) const {
  if (points_.empty()) return 1;
  const auto next = std::ranges::upper_bound(points_, position, {}, &Point::position);
  if (next == points_.begin()) return next->utility;
  const Point& last = *std::prev(next);
  if (next == points_.end()) return last.utility;
  return std::lerp(last.utility, next->utility,
                   (position - last.position) / (next->position - last.position));
}

}  // namespace nes
