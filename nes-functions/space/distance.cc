#include <algorithm>
#include <cmath>
#include <limits>

#include "nes-functions/native/native_function.h"
#include "nes-functions/space/earth.h"

namespace nes {
namespace {

double Haversine(double degrees) {
  const double sine = std::sin(Radians(degrees) / 2);
  return sine * sine;
}

// The haversine formula stays accurate for points that are close together.
double Distance(double latitude, double longitude, double to_latitude, double to_longitude) {
  if (std::abs(latitude) > 90 || std::abs(to_latitude) > 90) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  const double narrowing = std::cos(Radians(latitude)) * std::cos(Radians(to_latitude));
  const double haversine =
      Haversine(to_latitude - latitude) + (narrowing * Haversine(to_longitude - longitude));
  return 2 * kMeanEarthRadius * std::asin(std::sqrt(std::min(haversine, 1.0)));
}

const ScalarRegistration kDistance(Native<Distance>({
    .name = "DISTANCE",
    .takes = "the latitude and longitude of one point, and those of another",
    .summary = "`DISTANCE(lat1, lon1, lat2, lon2)`: the metres between two points given in "
               "degrees, on a sphere of the Earth's mean radius. nan for a latitude beyond 90.",
    .example = {.sql = "ROUND(DISTANCE(52, 13, 53, 13))", .yields = "111195.0"},
}));

}  // namespace
}  // namespace nes
