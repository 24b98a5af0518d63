#include "nes-runtime/input/record_cutter.h"

#include <algorithm>

#include "nes-common/status.h"

namespace nes {
namespace {

// Room before a block for the start of its first record. A longer start costs a copy of the block.
constexpr size_t kHeadroom = 4096;

constexpr size_t kLongestRecord = size_t{16} << 20;

// How much of a live stream may pile up behind a record that might never end.
constexpr size_t kLongestLiveWait = size_t{64} << 10;

}  // namespace

absl::StatusOr<RecordCutter::Cut> RecordCutter::ReadAndCut(uint64_t number, Block& block,
                                                           Arena& arena) {
  char* bytes = arena.Allocate<char>(kHeadroom + block.size) + kHeadroom;
  const absl::StatusOr<size_t> read = block.read ? block.read(bytes) : size_t{0};
  block.size = read.value_or(0);

  std::unique_lock lock(mutex_);
  turn_changed_.wait(lock, [&] { return turn_ == number; });
  absl::StatusOr<Cut> cut = Cut();
  if (!has_failed_) cut = read.ok() ? CutInTurn(bytes, block, arena) : read.status();
  has_failed_ = has_failed_ || !cut.ok();
  ++turn_;
  turn_changed_.notify_all();
  return cut;
}

size_t RecordCutter::MeasureRecords(absl::string_view bytes, Ending ending) const {
  if (ending == Ending::kEnd) return bytes.size();
  const size_t whole = format_.MeasureWholeRecords(bytes);
  const bool gives_up = ending == Ending::kDrained || bytes.size() - whole > kLongestLiveWait;
  return is_live_ && gives_up ? format_.MeasureWithoutWaiting(bytes) : whole;
}

Text RecordCutter::PrependUnfinished(char* bytes, size_t size, Arena& arena) const {
  const size_t total = unfinished_.size() + size;
  char* start = nullptr;
  if (unfinished_.size() <= kHeadroom) {
    start = bytes - unfinished_.size();
  } else {
    start = arena.Allocate<char>(total);
    std::copy_n(bytes, size, start + unfinished_.size());
  }
  std::ranges::copy(unfinished_, start);
  return {.data = start, .size = total};
}

absl::StatusOr<RecordCutter::Cut> RecordCutter::CutInTurn(char* bytes, const Block& block,
                                                          Arena& arena) {
  if (block.size == 0 && block.ending == Ending::kMore) return Cut();
  const Text joined = PrependUnfinished(bytes, block.size, arena);
  const size_t whole = MeasureRecords(joined.view(), block.ending);
  if (joined.size - whole > kLongestRecord) {
    return InvalidInput(
        "A record is longer than %d MiB. Look for a quote that is never closed, and check that "
        "lines end with a line feed, or with the source's tuple_delimiter.",
        kLongestRecord >> 20);
  }
  unfinished_.assign(joined.data + whole, joined.size - whole);
  const Text records{.data = joined.data, .size = whole};
  if (!in_preamble_ || whole == 0) return Cut{.records = records};

  NES_ASSIGN_OR_RETURN(const InputFormat::Preamble preamble, format_.ReadPreamble(records));
  in_preamble_ = !preamble.is_complete;
  const auto skipped_lines = std::count(records.data, records.data + preamble.size, '\n');
  return Cut{.records = {.data = records.data + preamble.size, .size = whole - preamble.size},
             .skipped_lines = static_cast<size_t>(skipped_lines)};
}

}  // namespace nes
