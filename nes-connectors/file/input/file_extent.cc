#include "nes-connectors/file/input/file_extent.h"

#include <algorithm>
#include <string>

namespace nes {
namespace {

// Some bytes from each end of the first `size`. What cannot be read stays zero.
std::string Excerpts(const LockedFile& file, uint64_t size) {
  const size_t each = std::min<uint64_t>(size, 256);
  std::string bytes(2 * each, '\0');
  file.Read(0, each, bytes.data()).IgnoreError();
  file.Read(size - each, each, bytes.data() + each).IgnoreError();
  return bytes;
}

}  // namespace

Place FileExtent::Mark(uint64_t position) const {
  return {.numbers = {static_cast<int64_t>(*file.size), static_cast<int64_t>(position)},
          .bytes = Excerpts(file, *file.size)};
}

absl::StatusOr<uint64_t> FileExtent::Recognize(Place place) {
  const uint64_t position = place.Pop();
  const uint64_t end = place.Pop();
  if (end > *file.size || end < offset || Excerpts(file, end) != place.bytes) {
    return absl::DataLossError(
        "The file has changed since the query began to read it. Put it back, or start anew.");
  }
  file.size = end;
  return position;
}

}  // namespace nes
