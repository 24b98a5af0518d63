#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "nes-common/data/memory_account.h"
#include "nes-compiler/code_cache.h"
#include "nes-rpc/channel/channel_service.h"
#include "nes-runtime/connector_context.h"
#include "nes-runtime/task_queue.h"

namespace nes {

class Journal;
class Shedder;
class Stages;
class TableCaches;

// What a worker's queries share. All of it outlives them.
struct WorkerResources {
  TaskQueue& tasks;
  Shedder& shedder;
  CodeCache& code;
  ConnectorContext connectors;
  TableCaches& tables;
  ChannelService& channels;
  Stages& stages;
  Address coordinator;
  std::string name;
  uint64_t spool_quota = 0;
  std::shared_ptr<MemoryBudget> memory;
  Journal* journal = nullptr;  // Null without a data directory.
  uint64_t crash_after = 0;    // So many commits, unless it is 0. See crash_point.h.
};

}  // namespace nes
