// The functions that make an image of another.
#include <cmath>
#include <vector>

#include "nes-functions/image/image.h"
#include "nes-functions/image/region.h"
#include "nes-functions/native/native_function.h"

namespace nes {
namespace {

absl::StatusOr<std::string> Decode(absl::string_view file) {
  NES_ASSIGN_OR_RETURN(const Image image, Image::Read(file));
  return std::string(image.file());
}

// A missing library is no fault of the value.
absl::StatusOr<std::optional<std::string>> TryToDecode(absl::string_view file) {
  absl::StatusOr<std::string> decoded = Decode(file);
  if (absl::IsInvalidArgument(decoded.status())) return std::nullopt;
  return decoded;
}

// An image of that shape, with what `value_at(x, y, channel)` gives.
absl::StatusOr<std::string> Draw(ImageShape shape, const auto& value_at) {
  NES_ASSIGN_OR_RETURN(Image image, Image::Make(shape));
  for (size_t y = 0; y < shape.height; ++y) {
    for (size_t x = 0; x < shape.width; ++x) {
      for (size_t channel = 0; channel < shape.channels; ++channel)
        image.Set(x, y, channel, value_at(x, y, channel));
    }
  }
  return std::string(image.file());
}

absl::StatusOr<std::string> Crop(absl::string_view file, int64_t left, int64_t top, int64_t width,
                                 int64_t height) {
  NES_ASSIGN_OR_RETURN(const Image image, Image::Read(file));
  const ImageShape& shape = image.shape();
  NES_ASSIGN_OR_RETURN(const Region region, Region::Within(shape, left, top, width, height));
  return Draw({region.width, region.height, shape.channels, shape.white},
              [&](size_t x, size_t y, size_t channel) {
                return image.At(region.x + x, region.y + y, channel);
              });
}

// By the weights of ITU-R BT.601.
absl::StatusOr<std::string> ToGrey(absl::string_view file) {
  NES_ASSIGN_OR_RETURN(const Image image, Image::Read(file));
  const ImageShape& shape = image.shape();
  if (shape.channels == 1) return std::string(image.file());
  return Draw({shape.width, shape.height, 1, shape.white},
              [&](size_t x, size_t y, size_t /*channel*/) {
                return ((299 * image.At(x, y, 0)) + (587 * image.At(x, y, 1)) +
                        (114 * image.At(x, y, 2)) + 500) /
                       1000;
              });
}

// What one new pixel takes of the old ones, along one axis.
struct Blend {
  size_t first = 0;
  std::vector<float> weights;

  float Apply(const auto& value_at) const {
    float sum = 0;
    for (size_t index = 0; index < weights.size(); ++index)
      sum += weights[index] * value_at(first + index);
    return sum;
  }
};

// A triangle, which widens as the image shrinks, so that each old pixel counts.
std::vector<Blend> ListBlends(size_t old_length, size_t new_length) {
  const double scale = static_cast<double>(old_length) / static_cast<double>(new_length);
  const double reach = std::max(scale, 1.0);
  std::vector<Blend> blends(new_length);
  for (size_t pixel = 0; pixel < new_length; ++pixel) {
    const double centre = ((static_cast<double>(pixel) + 0.5) * scale) - 0.5;
    auto& [first, weights] = blends[pixel];
    first = static_cast<size_t>(std::max(std::ceil(centre - reach), 0.0));
    float total = 0;
    for (size_t old = first; old < old_length && static_cast<double>(old) < centre + reach; ++old)
      total += weights.emplace_back(1 - (std::abs(static_cast<double>(old) - centre) / reach));
    for (float& weight : weights) weight /= total;
  }
  return blends;
}

absl::StatusOr<std::string> Resize(absl::string_view file, int64_t width, int64_t height) {
  NES_ASSIGN_OR_RETURN(const Image image, Image::Read(file));
  const ImageShape& old = image.shape();
  const ImageShape shape{static_cast<size_t>(std::max<int64_t>(width, 0)),
                         static_cast<size_t>(std::max<int64_t>(height, 0)), old.channels,
                         old.white};
  NES_ASSIGN_OR_RETURN(Image resized, Image::Make(shape));
  const std::vector<Blend> across = ListBlends(old.width, shape.width);
  const std::vector<Blend> down = ListBlends(old.height, shape.height);
  std::vector<float> line(old.width);
  for (size_t y = 0; y < shape.height; ++y) {
    for (size_t channel = 0; channel < shape.channels; ++channel) {
      for (size_t x = 0; x < old.width; ++x)
        line[x] = down[y].Apply(
            [&](size_t old_y) { return static_cast<float>(image.At(x, old_y, channel)); });
      for (size_t x = 0; x < shape.width; ++x) {
        const float value = across[x].Apply([&](size_t old_x) { return line[old_x]; });
        resized.Set(x, y, channel, std::min<uint32_t>(std::lround(value), shape.white));
      }
    }
  }
  return std::string(resized.file());
}

const ScalarRegistration kDecode(Native<Decode>({
    .name = "DECODE_IMAGE",
    .takes = "the bytes of an image",
    .summary = "A PNG or JPEG file as a binary PGM or PPM one, which the IMAGE functions read "
               "without decoding it again. Other bytes fail the query.",
    .example = {.sql = "IMAGE_WIDTH(DECODE_IMAGE('P5 2 1 255 AZ'))", .yields = "2"},
}));

const ScalarRegistration kTryToDecode(Native<TryToDecode>({
    .name = "TRY_DECODE_IMAGE",
    .takes = "the bytes of an image",
    .summary = "The same, but NULL for an image that is damaged or too large.",
    .example = {.sql = "TRY_DECODE_IMAGE('no image') IS NULL", .yields = "true"},
}));

const ScalarRegistration kCrop(Native<Crop>({
    .name = "IMAGE_CROP",
    .takes = "an image, and x, y, a width and a height in pixels",
    .summary = "`IMAGE_CROP(image, x, y, width, height)`: that part. The top left pixel is 0, 0, "
               "and a width or height of 0 reaches to the edge.",
    .example = {.sql = "IMAGE_MEAN(IMAGE_CROP('P5 2 1 255 AZ', 1, 0, 1, 1))", .yields = "90.0"},
}));

const ScalarRegistration kGrey(Native<ToGrey>({
    .name = "IMAGE_GRAY",
    .aliases = {"IMAGE_GREY"},
    .takes = "an image",
    .summary = "Its brightness, as one channel.",
    .example = {.sql = "IMAGE_MEAN(IMAGE_GRAY('P6 1 1 255 AZA'))", .yields = "80.0"},
}));

const ScalarRegistration kResize(Native<Resize>({
    .name = "IMAGE_RESIZE",
    .takes = "an image, and a width and a height in pixels",
    .summary =
        "`IMAGE_RESIZE(image, width, height)`: scaled bilinearly, and smoothed as it shrinks.",
    .example = {.sql = "IMAGE_MEAN(IMAGE_RESIZE('P5 2 1 255 AC', 1, 1))", .yields = "66.0"},
}));

}  // namespace
}  // namespace nes
