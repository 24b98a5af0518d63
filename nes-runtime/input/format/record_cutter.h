#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <utility>

#include "absl/status/statusor.h"

#include "nes-runtime/input/format/record_stream.h"

namespace nes {

// A RecordStream for tasks. They read their blocks in parallel; each then waits its turn for a
// moment, to take over the unfinished record from the block before it.
class RecordCutter {
 public:
  // For how long whole lines of a live input may be kept back. A writer sends a record at once, so
  // by then a quote that is still open will stay so.
  static constexpr std::chrono::seconds kPatience{2};

  // So many blocks have been cut before.
  RecordCutter(RecordStream stream, uint64_t blocks) : turn_(blocks), stream_(std::move(stream)) {
    if (stream_.holds_lines()) deadline_ = Clock::now() + kPatience;
  }

  // REQUIRES: no block is being cut.
  const RecordStream& stream() const { return stream_; }

  // Must be called for each block, by their numbers, or the later ones would wait for ever. After
  // an error, later blocks have no records.
  absl::StatusOr<RecordRun> ReadAndCut(uint64_t number, Block& block, Arena& arena);

  // Whether an empty block would now release lines. Says so once for each wait.
  bool TakeOverdue();

  // Whether so many blocks have been cut, and no lines are kept back.
  bool IsAtRest(uint64_t blocks) const { return turn_ == blocks && deadline_.load() == kNever; }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr Clock::time_point kNever = Clock::time_point::max();

  absl::StatusOr<RecordRun> CutInTurn(absl::Span<char> bytes, Ending ending, Arena& arena);

  std::mutex mutex_;
  std::condition_variable turn_changed_;
  std::atomic<uint64_t> turn_ = 0;
  RecordStream stream_;
  bool has_failed_ = false;
  std::atomic<Clock::time_point> deadline_ = kNever;
  Clock::time_point announced_ = kNever;  // Only for TakeOverdue.
};

}  // namespace nes
