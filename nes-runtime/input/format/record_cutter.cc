#include "nes-runtime/input/format/record_cutter.h"

#include "nes-common/status.h"

namespace nes {

absl::StatusOr<RecordRun> RecordCutter::ReadAndCut(uint64_t number, Block& block, Arena& arena) {
  char* bytes =
      arena.Allocate<char>(RecordStream::kHeadroom + block.size) + RecordStream::kHeadroom;
  const absl::StatusOr<size_t> size = block.read ? block.read(bytes) : size_t{0};

  std::unique_lock lock(mutex_);
  turn_changed_.wait(lock, [&] { return turn_ == number; });
  absl::StatusOr<RecordRun> run = RecordRun();
  if (!has_failed_)
    run = size.ok() ? CutInTurn({bytes, *size}, block.ending, arena) : size.status();
  has_failed_ = has_failed_ || !run.ok();
  ++turn_;
  turn_changed_.notify_all();
  return run;
}

// Only an empty block gives up, since that shows that the wait is not due to our own backlog.
absl::StatusOr<RecordRun> RecordCutter::CutInTurn(absl::Span<char> bytes, Ending ending,
                                                  Arena& arena) {
  const bool gives_up = bytes.empty() && Clock::now() >= deadline_.load();
  NES_ASSIGN_OR_RETURN(RecordRun run, stream_.Add(bytes, ending, gives_up, arena));
  if (!stream_.holds_lines()) {
    deadline_ = kNever;
  } else if (run.records.size > 0 || deadline_.load() == kNever) {
    deadline_ = Clock::now() + kPatience;
  }
  return run;
}

bool RecordCutter::TakeOverdue() {
  const Clock::time_point deadline = deadline_;
  return deadline != kNever && Clock::now() >= deadline &&
         std::exchange(announced_, deadline) != deadline;
}

}  // namespace nes
