#include "nes-functions/native/native_function.h"
#include "nes-functions/space/area.h"

namespace nes {
namespace {

bool InPolygon(double latitude, double longitude, const Area& area) {
  return area.Covers({.x = longitude, .y = latitude});
}

const ScalarRegistration kInPolygon(Native<InPolygon>({
    .name = "IN_POLYGON",
    .aliases = {"POINT_IN_POLYGON"},
    .takes = "a latitude, a longitude and a polygon in well-known text",
    .summary = "`IN_POLYGON(lat, lon, wkt)`: whether a point is in, or on the edge of, a `POLYGON` "
               "or `MULTIPOLYGON` in well-known text, which puts longitudes first. Edges are "
               "straight on a flat map, and do not wrap at 180 degrees.",
    .example = {.sql = "IN_POLYGON(52.2, 13.5, 'POLYGON((13 52, 14 52, 14 53, 13 52))')",
                .yields = "true"},
}));

}  // namespace
}  // namespace nes
