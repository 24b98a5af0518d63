#pragma once

#include <cstdint>

#include "nes-common/file/locked_file.h"

namespace nes {

// The part of a regular file that has yet to be read. It ends where the file did when it was
// opened.
struct FileExtent {
  LockedFile file;
  uint64_t offset = 0;  // At most the file's size.

  uint64_t size() const { return *file.size - offset; }
};

}  // namespace nes
