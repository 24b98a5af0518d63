#pragma once

#include "absl/status/statusor.h"

#include "nes-common/status.h"
#include "nes-functions/image/image.h"

namespace nes {

// A rectangle of an image. Its top left pixel is 0, 0.
struct Region {
  size_t x = 0;
  size_t y = 0;
  size_t width = 0;
  size_t height = 0;

  // A width or a height of 0 reaches to the edge. It must lie within the image.
  static absl::StatusOr<Region> Within(const ImageShape& shape, int64_t x, int64_t y, int64_t width,
                                       int64_t height) {
    const auto fits = [](int64_t first, int64_t length, size_t whole) {
      return first >= 0 && length >= 0 && std::cmp_less(first, whole) &&
             std::cmp_less_equal(length, whole - first);
    };
    if (!fits(x, width, shape.width) || !fits(y, height, shape.height)) {
      return InvalidInput(
          "The region of %d by %d pixels at %d, %d leaves an image of %d by %d. Bound it with "
          "IMAGE_WIDTH and IMAGE_HEIGHT.",
          width, height, x, y, shape.width, shape.height);
    }
    Region region{.x = static_cast<size_t>(x), .y = static_cast<size_t>(y)};
    region.width = width == 0 ? shape.width - region.x : width;
    region.height = height == 0 ? shape.height - region.y : height;
    return region;
  }
};

}  // namespace nes
