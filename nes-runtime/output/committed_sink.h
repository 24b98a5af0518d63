#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"

#include "nes-runtime/io_pool.h"
#include "nes-runtime/journal/outbox.h"
#include "nes-runtime/output/opened_sink.h"
#include "nes-runtime/statistics.h"

namespace nes {

class Pacer;

// What the references lead to must outlive the outlet.
struct CommittedSink {
  OpenedSink opened;
  std::shared_ptr<Outbox> outbox;
  Journal& journal;
  std::string name;  // Of its cursor in the journal.
  TaskQueue& tasks;
  IoPool& io;
  Statistics& statistics;
  std::shared_ptr<Pacer> pacer;  // May be null.
};

// An outlet whose sink reads the outbox. After a restart it goes on from its last settled place.
// So it does when a sink that has begun fails: it opens that again until it works.
absl::StatusOr<std::unique_ptr<Outlet>> MakeCommittedSinkOutlet(CommittedSink parts);

}  // namespace nes
