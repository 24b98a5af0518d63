#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"

#include "nes-common/data/arena.h"
#include "nes-runtime/input/input_format.h"
#include "nes-runtime/input/source.h"

namespace nes {

// Turns a source's blocks, which are cut anywhere, into runs of whole records. A record belongs to
// the block in which it ends. Blocks are read in parallel; each task then waits its turn for a
// moment, to take over the unfinished record from the block before it.
class RecordCutter {
 public:
  struct Cut {
    Text records;
    size_t skipped_lines = 0;  // Of the preamble, before the records.
  };

  // `format` must outlive the cutter.
  RecordCutter(InputFormat& format, bool is_live) : format_(format), is_live_(is_live) {}

  // Must be called for each block, numbered from 0, or the later ones would wait for ever. After
  // an error, later blocks have no records.
  absl::StatusOr<Cut> ReadAndCut(uint64_t number, Block& block, Arena& arena);

 private:
  absl::StatusOr<Cut> CutInTurn(char* bytes, const Block& block, Arena& arena);
  size_t MeasureRecords(absl::string_view bytes, Ending ending) const;
  Text PrependUnfinished(char* bytes, size_t size, Arena& arena) const;

  InputFormat& format_;
  const bool is_live_;
  std::mutex mutex_;
  std::condition_variable turn_changed_;
  uint64_t turn_ = 0;
  std::string unfinished_;
  bool in_preamble_ = true;
  bool has_failed_ = false;
};

}  // namespace nes
