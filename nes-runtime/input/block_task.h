#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "nes-plan/operators/source.h"
#include "nes-runtime/dataflow/feed.h"
#include "nes-runtime/input/faults/fault_log.h"
#include "nes-runtime/input/intake.h"
#include "nes-runtime/input/time/pulse.h"
#include "nes-runtime/input/time/source_clock.h"
#include "nes-runtime/statistics.h"

namespace nes {

class Valve;

// What all tasks of one source share.
struct Reading {
  plan::Source plan;
  bool is_live = false;
  std::unique_ptr<const Transform> event_time;
  std::unique_ptr<SourceClock> clock;  // Null unless the rows have times of their own.
  bool skips_bad_records = false;
  Statistics& statistics;
  FaultLog log;
  Valve* valve = nullptr;  // Null unless its rows may be shed.

  // Of the tasks that have retired.
  std::atomic<uint64_t> records = 0;
  std::atomic<Ticks> greatest = kStartOfTime;
  std::atomic<bool> has_record_per_line = false;  // Then a block is counted without splitting it.
  Progress progress;
};

struct ClaimedBlock {
  uint64_t offset = 0;  // The sum of the sizes of the blocks before it.
  Portion portion;
  Pulse::Stamp stamp;
};

// Reads the block, splits it, leaves out the rows that are bad, late or shed, and passes on the
// rest with their columns still unconverted. `reading` must outlive the task.
std::unique_ptr<Task> MakeBlockTask(Reading& reading, ClaimedBlock claimed);

}  // namespace nes
