#pragma once

#include <cstdint>

#include "nes-common/file/locked_file.h"
#include "nes-runtime/place.h"

namespace nes {

// The part of a regular file that has yet to be read. It ends where the file did when it was
// opened.
struct FileExtent {
  LockedFile file;
  uint64_t offset = 0;  // At most the file's size.

  uint64_t size() const { return *file.size - offset; }

  // A place whose last number is `position`, and by which the file can be recognized.
  Place Mark(uint64_t position) const;

  // Returns that position, and has the extent end where it did then. DataLoss for another file.
  absl::StatusOr<uint64_t> Recognize(Place place);
};

}  // namespace nes
