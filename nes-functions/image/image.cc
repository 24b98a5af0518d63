#include "nes-functions/image/image.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"

#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-functions/native/native_call.h"

namespace nes {
namespace {

constexpr size_t kLongestSide = 16384;
constexpr size_t kLongestHeader = 32;

absl::Status CheckSize(const ImageShape& shape) {
  if (shape.width == 0 || shape.height == 0 || std::max(shape.width, shape.height) > kLongestSide) {
    return InvalidInput("An image has 1 to %d pixels a side, not %d by %d. Keep it within that.",
                        kLongestSide, shape.width, shape.height);
  }
  const size_t bytes = shape.samples() * shape.sample_bytes();
  if (bytes <= kLongestText - kLongestHeader) return absl::OkStatus();
  return InvalidInput(
      "An image must take less than %d MiB decoded, but one of %d by %d pixels takes %.1f MiB. "
      "Use a smaller one.",
      kLongestText >> 20, shape.width, shape.height, static_cast<double>(bytes) / (1 << 20));
}

// A number of the header, after any blanks and comments. 0 if there is none.
size_t TakeNumber(absl::string_view& header) {
  for (header = absl::StripLeadingAsciiWhitespace(header); absl::StartsWith(header, "#");)
    header = absl::StripLeadingAsciiWhitespace(
        header.substr(std::min(header.find('\n'), header.size())));
  const size_t digits = std::min(header.find_first_not_of("0123456789"), header.size());
  uint32_t number = 0;
  if (!absl::SimpleAtoi(header.substr(0, digits), &number)) return 0;
  header.remove_prefix(digits);
  return number;
}

absl::string_view AdviseOn(absl::string_view no_image) {
  if (absl::StartsWith(no_image, "iVBOR") || absl::StartsWith(no_image, "/9j/"))
    return "Put FROM_BASE64 around it.";
  if (absl::EndsWithIgnoreCase(no_image, ".png") || absl::EndsWithIgnoreCase(no_image, ".jpg"))
    return "Give the file's bytes, not its name.";
  return "TRY_DECODE_IMAGE gives NULL for such a value.";
}

}  // namespace

absl::StatusOr<Image> Image::Read(absl::string_view file) {
  if (absl::StartsWith(file, "\x89PNG")) return DecodePng(file);
  if (absl::StartsWith(file, "\xFF\xD8")) return DecodeJpeg(file);
  if (absl::StartsWith(file, "P5") || absl::StartsWith(file, "P6")) return ReadNetpbm(file);
  return InvalidInput("%s is no PNG, JPEG, PGM or PPM image. %s", Excerpt(file), AdviseOn(file));
}

absl::StatusOr<Image> Image::Make(ImageShape shape) {
  NES_RETURN_IF_ERROR(CheckSize(shape));
  Image image;
  image.shape_ = shape;
  image.own_ = absl::StrFormat("P%d %d %d %d\n", shape.channels == 1 ? 5 : 6, shape.width,
                               shape.height, shape.white);
  image.header_size_ = image.own_.size();
  image.own_.resize(image.header_size_ + (shape.samples() * shape.sample_bytes()));
  return image;
}

absl::StatusOr<Image> Image::ReadNetpbm(absl::string_view file) {
  absl::string_view rest = file.substr(2);
  Image image;
  image.shape_ = {.width = TakeNumber(rest),
                  .height = TakeNumber(rest),
                  .channels = file[1] == '5' ? 1U : 3U,
                  .white = static_cast<uint32_t>(TakeNumber(rest))};
  const ImageShape& shape = image.shape_;
  NES_RETURN_IF_ERROR(CheckSize(shape));
  const size_t bytes = shape.samples() * shape.sample_bytes();
  if (shape.white == 0 || shape.white > UINT16_MAX || rest.size() <= bytes)
    return InvalidInput(
        "A PGM or PPM image is cut short or damaged. TRY_DECODE_IMAGE gives NULL for it.");
  image.header_size_ = file.size() - rest.size() + 1;
  image.borrowed_ = file.substr(0, image.header_size_ + bytes);
  return image;
}

}  // namespace nes
