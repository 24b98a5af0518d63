#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace nes {

struct ImageShape {
  size_t width = 0;
  size_t height = 0;
  size_t channels = 1;   // Grey, or red, green and blue.
  uint32_t white = 255;  // The greatest value. Beyond 255, a sample has two bytes.

  size_t samples() const { return width * height * channels; }
  size_t sample_bytes() const { return white > UINT8_MAX ? 2 : 1; }
};

// A picture in memory. In SQL it is a VARSIZED that holds a binary PGM or PPM file, so it needs no
// type of its own, and any viewer can show it.
class Image {
 public:
  // Takes a PNG, JPEG, PGM or PPM file. It may go on to refer to `file`.
  static absl::StatusOr<Image> Read(absl::string_view file);

  // A black one. Fails if it would be too large, as the decoders do before they begin.
  static absl::StatusOr<Image> Make(ImageShape shape);

  const ImageShape& shape() const { return shape_; }

  uint32_t At(size_t x, size_t y, size_t channel) const {
    const auto* const bytes =
        reinterpret_cast<const uint8_t*>(file().data()) + OffsetOf(x, y, channel);
    return shape_.sample_bytes() == 1 ? bytes[0] : (bytes[0] << 8) | bytes[1];
  }

  // These two REQUIRE that it was made. The samples go row by row, with the high byte first.
  void Set(size_t x, size_t y, size_t channel, uint32_t value) {
    char* bytes = own_.data() + OffsetOf(x, y, channel);
    if (shape_.sample_bytes() == 2) *bytes++ = static_cast<char>(value >> 8);
    *bytes = static_cast<char>(value);
  }
  uint8_t* samples() { return reinterpret_cast<uint8_t*>(own_.data()) + header_size_; }

  absl::string_view file() const { return own_.empty() ? borrowed_ : own_; }

 private:
  static absl::StatusOr<Image> ReadNetpbm(absl::string_view file);

  size_t OffsetOf(size_t x, size_t y, size_t channel) const {
    return header_size_ +
           (((((y * shape_.width) + x) * shape_.channels) + channel) * shape_.sample_bytes());
  }

  ImageShape shape_;
  size_t header_size_ = 0;
  std::string own_;
  absl::string_view borrowed_;
};

// Transparency is dropped, and so are colour profiles and orientation.
absl::StatusOr<Image> DecodePng(absl::string_view file);
absl::StatusOr<Image> DecodeJpeg(absl::string_view file);

}  // namespace nes
