#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "nes-connectors/file/input/file_extent.h"
#include "nes-runtime/input/source.h"

namespace nes {

// A finite source of a gzip file's content. Its blocks are inflated within their tasks, one after
// the other; only what follows that runs in parallel. The last block with bytes may read fewer than
// it announced, and an empty one ends the source.
std::unique_ptr<Source> ReadGzipFile(std::string name, FileExtent extent, size_t block_size);

}  // namespace nes
