#include <turbojpeg.h>

#include <memory>

#include "nes-common/program/shared_library.h"
#include "nes-common/status.h"
#include "nes-functions/image/image.h"

namespace nes {
namespace {

struct Libturbojpeg : SharedLibrary {
  Libturbojpeg() : SharedLibrary("libturbojpeg.so.0", "libturbojpeg0") {}

  // NOLINTBEGIN(readability-identifier-naming): the names are the library's.
  NES_IMPORT(tjDecompress2);
  NES_IMPORT(tjDecompressHeader3);
  NES_IMPORT(tjDestroy);
  NES_IMPORT(tjGetErrorStr2);
  NES_IMPORT(tjInitDecompress);
  // NOLINTEND(readability-identifier-naming)
};

}  // namespace

absl::StatusOr<Image> DecodeJpeg(absl::string_view file) {
  static const auto& library = *new Libturbojpeg();
  NES_RETURN_IF_ERROR(library.status());
  const std::unique_ptr<void, int (*)(tjhandle)> decoder(library.tjInitDecompress(),
                                                         library.tjDestroy);
  const auto refuse = [&] {
    return InvalidInput("A JPEG image cannot be read (%s). TRY_DECODE_IMAGE gives NULL for it.",
                        library.tjGetErrorStr2(decoder.get()));
  };
  const auto* const bytes = reinterpret_cast<const unsigned char*>(file.data());
  int width = 0;
  int height = 0;
  int subsampling = 0;
  int colours = 0;
  if (library.tjDecompressHeader3(decoder.get(), bytes, file.size(), &width, &height, &subsampling,
                                  &colours) != 0)
    return refuse();

  const bool is_grey = colours == TJCS_GRAY;
  NES_ASSIGN_OR_RETURN(Image image, Image::Make({.width = static_cast<size_t>(width),
                                                 .height = static_cast<size_t>(height),
                                                 .channels = is_grey ? 1U : 3U}));
  // Otherwise a file that is cut short is filled with grey, and one of endless scans takes minutes.
  constexpr int kFlags = TJFLAG_STOPONWARNING | TJFLAG_LIMITSCANS;
  if (library.tjDecompress2(decoder.get(), bytes, file.size(), image.samples(), width, /*pitch=*/0,
                            height, is_grey ? TJPF_GRAY : TJPF_RGB, kFlags) != 0)
    return refuse();
  return image;
}

}  // namespace nes
