#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

#include "nes-common/data/arena.h"
#include "nes-runtime/input/format/decoder.h"
#include "nes-runtime/input/format/interpretation.h"
#include "nes-runtime/input/source.h"

namespace nes {

namespace proto {
class StoredSample;
class StoredStream;
}  // namespace proto

// Whole records, decoded, and ready to be split.
struct RecordRun {
  std::shared_ptr<const InputFormat> format;  // Null as long as a live input is being looked at.
  // From which the format can be detected again. Null unless the input is live.
  std::shared_ptr<const proto::StoredSample> sample;
  Text records;
  uint64_t position = 0;              // The size of the records before these, since the preamble.
  uint64_t offset = 0;                // The same over all restarts.
  size_t skipped_lines = 0;           // Right before the records, as a header is.
  bool precedes_overlong = false;     // The record after these is left out for its size.
  std::vector<std::string> warnings;  // From detection.
  std::vector<uint64_t> new_keys;     // See Deduplicate.
};

std::string DescribeOverlongRecord();

// Turns a source's bytes, which are cut anywhere, into runs of whole records. A record belongs to
// the block in which it ends. Not safe for concurrent use.
class RecordStream {
 public:
  // Room that the caller leaves before a block's bytes, for the start of its first record. A longer
  // start costs a copy of the block.
  static constexpr size_t kHeadroom = 4096;

  // For an input whose start has been looked at.
  explicit RecordStream(Interpretation interpretation);

  // For one whose blocks are whole records, decoded and without a preamble, as a replay's are.
  static RecordStream OfWholeRecords(Interpretation interpretation);

  // For a live input, which is looked at as it comes.
  explicit RecordStream(Expectation expected);

  // Takes the next block. The result lies around `bytes`, or in `arena`. With `gives_up`, it waits
  // no longer for what keeps whole lines back.
  absl::StatusOr<RecordRun> Add(absl::Span<char> bytes, Ending ending, bool gives_up, Arena& arena);

  // Whether a live input has whole lines that wait, for detection or behind an unclosed quote.
  bool holds_lines() const { return holds_lines_; }

  void Save(proto::StoredStream& stored) const;

  // Before the first block, on a stream that was made like the saved one.
  absl::Status Restore(const proto::StoredStream& stored);

 private:
  absl::Status LookAtStart(bool is_whole, bool gives_up);
  absl::Status AdoptAgain(const proto::StoredSample& sample);
  void Adopt(Interpretation interpretation);
  void LookAgain(bool is_new_stream);
  Text JoinUnfinished(absl::Span<char> bytes, bool is_last, Arena& arena);
  absl::StatusOr<RecordRun> Cut(Text joined, bool is_last, bool gives_up);
  size_t MeasureSkipped(absl::string_view bytes);

  // Only for a live input.
  const std::optional<Expectation> live_;
  std::string start_;  // What it has brought while it has no interpretation.
  bool has_given_up_ = false;
  std::shared_ptr<const InputFormat> last_with_header_;
  std::shared_ptr<const proto::StoredSample> sample_;  // Of the interpretation.
  std::shared_ptr<const proto::StoredSample> sample_with_header_;
  bool is_in_overlong_ = false;
  bool holds_lines_ = false;

  std::optional<Interpretation> interpretation_;
  std::optional<Decoder> decoder_;
  bool has_whole_blocks_ = false;
  std::string unfinished_;
  uint64_t position_ = 0;
  uint64_t offset_ = 0;
};

}  // namespace nes
