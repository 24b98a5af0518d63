// The functions that make numbers of an image.
#include <cmath>

#include "absl/strings/match.h"

#include "nes-common/suggestion.h"
#include "nes-functions/image/image.h"
#include "nes-functions/image/region.h"
#include "nes-functions/native/numbers.h"

namespace nes {
namespace {

template <size_t ImageShape::* Length>
absl::StatusOr<int64_t> Measure(absl::string_view file) {
  NES_ASSIGN_OR_RETURN(const Image image, Image::Read(file));
  return static_cast<int64_t>(image.shape().*Length);
}

struct SampleTotals {
  uint64_t count = 0;
  uint64_t sum = 0;
  uint64_t squares = 0;
  uint32_t least = UINT32_MAX;
  uint32_t greatest = 0;

  void Add(uint32_t sample) {
    ++count;
    sum += sample;
    squares += uint64_t{sample} * sample;
    least = std::min(least, sample);
    greatest = std::max(greatest, sample);
  }

  double Least() const { return least; }
  double Greatest() const { return greatest; }
  double Mean() const { return static_cast<double>(sum) / static_cast<double>(count); }

  double Deviation() const {
    const double mean_square = static_cast<double>(squares) / static_cast<double>(count);
    return std::sqrt(std::max(mean_square - (Mean() * Mean()), 0.0));
  }
};

void ForEachSample(const Image& image, const Region& region, const auto& take) {
  for (size_t y = region.y; y < region.y + region.height; ++y) {
    for (size_t x = region.x; x < region.x + region.width; ++x) {
      for (size_t channel = 0; channel < image.shape().channels; ++channel)
        take(image.At(x, y, channel));
    }
  }
}

template <double (SampleTotals::*Statistic)() const>
absl::StatusOr<double> Summarize(absl::string_view file, int64_t x, int64_t y, int64_t width,
                                 int64_t height) {
  NES_ASSIGN_OR_RETURN(const Image image, Image::Read(file));
  NES_ASSIGN_OR_RETURN(const Region region, Region::Within(image.shape(), x, y, width, height));
  SampleTotals totals;
  ForEachSample(image, region, [&](uint32_t sample) { totals.Add(sample); });
  return (totals.*Statistic)();
}

absl::StatusOr<double> ShareAbove(absl::string_view file, double level, int64_t x, int64_t y,
                                  int64_t width, int64_t height) {
  NES_ASSIGN_OR_RETURN(const Image image, Image::Read(file));
  NES_ASSIGN_OR_RETURN(const Region region, Region::Within(image.shape(), x, y, width, height));
  SampleTotals totals;
  ForEachSample(image, region, [&](uint32_t sample) { totals.Add(sample > level ? 1 : 0); });
  return totals.Mean();
}

struct PixelLayout {
  bool has_planes = true;

  static absl::StatusOr<PixelLayout> Prepare(absl::string_view text) {
    if (absl::EqualsIgnoreCase(text, "CHW")) return PixelLayout{true};
    if (absl::EqualsIgnoreCase(text, "HWC")) return PixelLayout{false};
    return InvalidInput("There is no layout %s. Give 'CHW' or 'HWC'.", Excerpt(text));
  }
};

absl::StatusOr<std::vector<float>> ListPixels(absl::string_view file, const PixelLayout& layout) {
  NES_ASSIGN_OR_RETURN(const Image image, Image::Read(file));
  const ImageShape& shape = image.shape();
  NES_RETURN_IF_ERROR(CheckTextSize(shape.samples() * sizeof(float)));
  std::vector<float> values(shape.samples());
  const size_t pixels = shape.width * shape.height;
  size_t index = 0;
  ForEachSample(image, {0, 0, shape.width, shape.height}, [&](uint32_t sample) {
    const size_t place =
        layout.has_planes ? (index % shape.channels * pixels) + (index / shape.channels) : index;
    values[place] = static_cast<float>(sample) / static_cast<float>(shape.white);
    ++index;
  });
  return values;
}

std::vector<Constant> WholeImage() { return {4, Constant::Integer(Type::kInt64, 0)}; }

template <size_t ImageShape::* Length>
ScalarFunction Measuring(const std::string& name, const char* summary, const char* of_example) {
  return Native<Measure<Length>>({
      .name = name,
      .takes = "an image",
      .summary = summary,
      .example = {.sql = name + "('P5 2 1 255 AZ')", .yields = of_example},
  });
}

template <double (SampleTotals::*Statistic)() const>
ScalarFunction Summarizing(const std::string& name, const std::string& what,
                           const char* of_example) {
  return Native<Summarize<Statistic>>({
      .name = name,
      .defaults = WholeImage(),
      .takes = "an image, and perhaps x, y, a width and a height in pixels",
      .summary = "`" + name + "(image [, x, y [, width, height]])`: the " + what +
                 " of all its values, or of that region's, which by default reaches to the edges.",
      .example = {.sql = name + "('P5 2 1 255 AZ')", .yields = of_example},
  });
}

const ScalarRegistration kWidth(Measuring<&ImageShape::width>("IMAGE_WIDTH", "In pixels.", "2"));
const ScalarRegistration kHeight(Measuring<&ImageShape::height>("IMAGE_HEIGHT", "In pixels.", "1"));
const ScalarRegistration kChannels(Measuring<&ImageShape::channels>(
    "IMAGE_CHANNELS", "1 for grey, or 3 for red, green and blue.", "1"));

const ScalarRegistration kMean(Summarizing<&SampleTotals::Mean>("IMAGE_MEAN", "mean", "77.5"));
const ScalarRegistration kLeast(Summarizing<&SampleTotals::Least>("IMAGE_MIN", "least", "65.0"));
const ScalarRegistration kGreatest(Summarizing<&SampleTotals::Greatest>("IMAGE_MAX", "greatest",
                                                                        "90.0"));
const ScalarRegistration kDeviation(Summarizing<&SampleTotals::Deviation>("IMAGE_STDDEV",
                                                                          "standard deviation",
                                                                          "12.5"));

const ScalarRegistration kShareAbove(Native<ShareAbove>({
    .name = "IMAGE_SHARE_ABOVE",
    .defaults = WholeImage(),
    .takes = "an image, a level, and perhaps x, y, a width and a height in pixels",
    .summary = "`IMAGE_SHARE_ABOVE(image, level [, x, y [, width, height]])`: how much of it is "
               "brighter, from 0 to 1.",
    .example = {.sql = "IMAGE_SHARE_ABOVE('P5 2 1 255 AZ', 70)", .yields = "0.5"},
}));

const ScalarRegistration kPixels(Native<ListPixels>({
    .name = "IMAGE_PIXELS",
    .defaults = {Constant::OfText("CHW")},
    .takes = "an image, and perhaps 'CHW' or 'HWC'",
    .summary =
        "Its values from 0 to 1, for a model: channel by channel, or with 'HWC' pixel by pixel.",
    .example = {.sql = "IMAGE_PIXELS('P5 2 1 255 3f')[2]", .yields = "0.4"},
}));

}  // namespace
}  // namespace nes
