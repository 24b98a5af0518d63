#pragma once

#include <numbers>

namespace nes {

// The Earth is taken for a sphere of this many metres.
inline constexpr double kMeanEarthRadius = 6'371'008.8;

constexpr double Radians(double degrees) { return degrees * (std::numbers::pi / 180); }

}  // namespace nes
