#include <spng.h>

#include <memory>
#include <vector>

#include "nes-common/program/shared_library.h"
#include "nes-common/status.h"
#include "nes-functions/image/image.h"

namespace nes {
namespace {

struct Libspng : SharedLibrary {
  Libspng() : SharedLibrary("libspng.so.0", "libspng0") {}

  NES_IMPORT(spng_ctx_free);
  NES_IMPORT(spng_ctx_new);
  NES_IMPORT(spng_decode_image);
  NES_IMPORT(spng_get_ihdr);
  NES_IMPORT(spng_set_chunk_limits);
  NES_IMPORT(spng_set_png_buffer);
  NES_IMPORT(spng_strerror);

  absl::Status Check(int error) const {
    if (error == 0) return absl::OkStatus();
    return InvalidInput("A PNG image is damaged (%s). TRY_DECODE_IMAGE gives NULL for it.",
                        spng_strerror(error));
  }
};

// Every kind of PNG can be decoded to one of these two, of which grey needs only the first channel.
template <typename Sample, size_t Channels>
absl::Status DecodeAs(spng_format format, const Libspng& library, spng_ctx* context, Image& image) {
  const ImageShape shape = image.shape();
  std::vector<Sample> pixels(shape.width * shape.height * Channels);
  NES_RETURN_IF_ERROR(library.Check(library.spng_decode_image(
      context, pixels.data(), pixels.size() * sizeof(Sample), format, 0)));
  const Sample* pixel = pixels.data();
  for (size_t y = 0; y < shape.height; ++y) {
    for (size_t x = 0; x < shape.width; ++x, pixel += Channels) {
      for (size_t channel = 0; channel < shape.channels; ++channel)
        image.Set(x, y, channel, pixel[channel]);
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Image> DecodePng(absl::string_view file) {
  // For texts and profiles, which are compressed too.
  constexpr size_t kMostChunkBytes = size_t{16} << 20;
  static const auto& library = *new Libspng();
  NES_RETURN_IF_ERROR(library.status());
  const std::unique_ptr<spng_ctx, void (*)(spng_ctx*)> context(library.spng_ctx_new(0),
                                                               library.spng_ctx_free);
  NES_RETURN_IF_ERROR(library.Check(
      library.spng_set_chunk_limits(context.get(), kMostChunkBytes, kMostChunkBytes)));
  NES_RETURN_IF_ERROR(
      library.Check(library.spng_set_png_buffer(context.get(), file.data(), file.size())));
  spng_ihdr header{};
  NES_RETURN_IF_ERROR(library.Check(library.spng_get_ihdr(context.get(), &header)));

  const bool is_grey = header.color_type == SPNG_COLOR_TYPE_GRAYSCALE ||
                       header.color_type == SPNG_COLOR_TYPE_GRAYSCALE_ALPHA;
  const bool is_deep = header.bit_depth == 16;
  NES_ASSIGN_OR_RETURN(Image image, Image::Make({.width = header.width,
                                                 .height = header.height,
                                                 .channels = is_grey ? 1U : 3U,
                                                 .white = is_deep ? 65535U : 255U}));
  const auto decode = is_deep ? DecodeAs<uint16_t, 4> : DecodeAs<uint8_t, 3>;
  NES_RETURN_IF_ERROR(
      decode(is_deep ? SPNG_FMT_RGBA16 : SPNG_FMT_RGB8, library, context.get(), image));
  return image;
}

}  // namespace nes
