#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "nes-connectors/file/input/file_extent.h"
#include "nes-runtime/input/source.h"

namespace nes {

// A finite source of a file's bytes. Each task reads its own block, so the I/O pool has no part in
// it.
std::unique_ptr<Source> ReadPlainFile(std::string name, FileExtent extent, size_t block_size);

}  // namespace nes
