#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "nes-common/data/schema.h"
#include "nes-common/file/file_root.h"
#include "nes-runtime/connection.h"
#include "nes-runtime/input/lease.h"
#include "nes-runtime/io_pool.h"

namespace nes {

class Histories;
class MemoryTables;
class SharedSources;
class SourceShelf;

// Fits a core's second-level cache, together with its index and its columns.
inline constexpr size_t kDefaultBlockSize = size_t{256} << 10;

// What a worker lends to a source or sink as it is opened. What this refers to outlives them.
struct ConnectorContext {
  IoPool& io;
  const FileRoot& files;
  size_t block_size = kDefaultBlockSize;  // A power of two, at most 256 KiB.
  // These are for the runtime itself.
  SourceShelf* shelf = nullptr;
  SharedSources* shared = nullptr;
  MemoryTables* memory_tables = nullptr;
  Histories* histories = nullptr;

  Schema schema;                 // Of its rows. Empty while a source's columns are being inferred.
  std::shared_ptr<Lease> lease;  // Only for a source that is shared.

  // Only for a sink, which calls it from any thread to tell `status` of its state.
  std::function<void(Connection)> show = [](const Connection& /*connection*/) {
  };
};

}  // namespace nes
