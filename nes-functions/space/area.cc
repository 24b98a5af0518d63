#include "nes-functions/space/area.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"

#include "nes-common/status.h"
#include "nes-common/suggestion.h"

namespace nes {
namespace {

// Reads from left to right. After the first mistake its results are meaningless but harmless.
class Scanner {
 public:
  explicit Scanner(absl::string_view text) : rest_(text) {}

  absl::StatusOr<Area> ReadArea() {
    Area area;
    if (Skip("MULTIPOLYGON")) {
      area.polygons = ReadList(&Scanner::ReadPolygon);
    } else {
      Require(Skip("POLYGON"), "POLYGON or MULTIPOLYGON");
      area.polygons = {ReadPolygon()};
    }
    Require(absl::StripAsciiWhitespace(rest_).empty(), "nothing more");
    NES_RETURN_IF_ERROR(status_);
    return area;
  }

 private:
  void Require(bool condition, absl::string_view expected) {
    if (condition || !status_.ok()) return;
    status_ = InvalidInput(
        "Cannot read the polygon: expected %s at %s. Write it with longitudes first, as in "
        "'POLYGON((13 52, 14 52, 14 53, 13 52))'.",
        expected, rest_.empty() ? "the end" : Excerpt(rest_));
  }

  bool Skip(absl::string_view token) {
    rest_ = absl::StripLeadingAsciiWhitespace(rest_);
    if (!absl::StartsWithIgnoreCase(rest_, token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  template <typename Item>
  std::vector<Item> ReadList(Item (Scanner::*read_item)()) {
    std::vector<Item> items;
    Require(Skip("("), "`(`");
    do {
      items.push_back((this->*read_item)());
    } while (status_.ok() && Skip(","));
    Require(Skip(")"), "`,` or `)`");
    return items;
  }

  double ReadNumber() {
    rest_ = absl::StripLeadingAsciiWhitespace(rest_);
    const absl::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789+-.eE"));
    double number = 0;
    Require(absl::SimpleAtod(digits, &number) && std::isfinite(number), "a number");
    rest_.remove_prefix(digits.size());
    return number;
  }

  Area::Point ReadPoint() { return {.x = ReadNumber(), .y = ReadNumber()}; }

  Area::Ring ReadRing() {
    Area::Ring ring = ReadList(&Scanner::ReadPoint);
    Require(ring.size() >= 4 && ring.front() == ring.back(),
            "a ring of at least three corners to return to its first");
    return ring;
  }

  Area::Polygon ReadPolygon() { return ReadList(&Scanner::ReadRing); }

  absl::string_view rest_;
  absl::Status status_;
};

bool IsBetween(double value, double one, double other) {
  return value >= std::min(one, other) && value <= std::max(one, other);
}

// A ray from a point inside crosses an odd number of edges.
bool PolygonCovers(const Area::Polygon& polygon, Area::Point point) {
  bool inside = false;
  for (const Area::Ring& ring : polygon) {
    for (size_t index = 1; index < ring.size(); ++index) {
      const Area::Point from = ring[index - 1];
      const Area::Point to = ring[index];
      if (!IsBetween(point.y, from.y, to.y)) continue;
      const double rise = (to.x - from.x) * (point.y - from.y);
      const double run = (to.y - from.y) * (point.x - from.x);
      if (rise == run && IsBetween(point.x, from.x, to.x)) return true;
      const bool spans = (from.y > point.y) != (to.y > point.y);
      if (spans && (to.y > from.y ? rise > run : rise < run)) inside = !inside;
    }
  }
  return inside;
}

}  // namespace

absl::StatusOr<Area> Area::Prepare(absl::string_view text) { return Scanner(text).ReadArea(); }

bool Area::Covers(Point point) const {
  return std::ranges::any_of(polygons,
                             [&](const Polygon& polygon) { return PolygonCovers(polygon, point); });
}

}  // namespace nes
