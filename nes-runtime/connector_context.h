#pragma once

#include <cstddef>

#include "nes-common/file/file_root.h"
#include "nes-runtime/io_pool.h"

namespace nes {

class SharedSources;
class SourceShelf;

// Fits a core's second-level cache, together with its index and its columns.
inline constexpr size_t kDefaultBlockSize = size_t{256} << 10;

// What a worker lends to its sources and sinks. It outlives them.
struct ConnectorContext {
  IoPool& io;
  const FileRoot& files;
  size_t block_size = kDefaultBlockSize;  // A power of two, at most 256 KiB.
  // These are for the runtime itself.
  SourceShelf* shelf = nullptr;
  SharedSources* shared = nullptr;
};

}  // namespace nes
