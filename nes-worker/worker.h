#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-common/file/file_root.h"
#include "nes-common/worker_traits.h"
#include "nes-rpc/network.h"
#include "nes-runtime/connector_context.h"

namespace nes {

class CodeCache;

inline constexpr size_t kMostThreads = 256;

struct WorkerSettings {
  std::string name;
  Address coordinator;
  Address listen = {.host = "127.0.0.1"};
  std::optional<Address> advertised;  // Where others dial it, if not where it listens.
  WorkerTraits traits;
  std::string tier;  // Empty to leave it to the coordinator.
  std::vector<std::string> downstream;
  size_t threads = 0;  // 0 for one for each core.
  FileRoot files;
  std::string data_dir;      // Empty for none.
  uint64_t crash_after = 0;  // So many commits, unless it is 0. See crash_point.h.
  size_t block_size = kDefaultBlockSize;
  // How far a query may lag behind another that shares its input, or run ahead of its receiver.
  uint64_t spool_quota = 1'000'000'000;
  uint64_t memory_limit = 0;  // For its queries' state. 0 for half of what it may use.
};

// Runs the fragments that a coordinator sends it. It keeps trying to register, also after losing
// the coordinator. Only durable queries outlast that loss, since nobody could stop the others or
// learn of their end.
class Worker {
 public:
  // `network` and `code` must outlive the worker. Workers in one process may share them.
  static absl::StatusOr<std::unique_ptr<Worker>> Start(WorkerSettings settings, Network& network,
                                                       CodeCache& code);

  // Aborts the queries, and waits for their running tasks. What they have written stays, and the
  // durable ones go on at the next start.
  virtual ~Worker() = default;
};

}  // namespace nes
