#include "nes-runtime/input/format/record_stream.h"

#include <algorithm>
#include <utility>

#include "grpc/stored.pb.h"
#include "nes-common/status.h"

namespace nes {
namespace {

using Certainty = Detection::Certainty;

// How much of a live stream may pile up behind a record that might never end.
constexpr size_t kLongestLiveWait = size_t{64} << 10;

bool EndsStream(Ending ending) { return ending == Ending::kEnd || ending == Ending::kRestart; }

}  // namespace

std::string DescribeOverlongRecord() {
  return absl::StrFormat(
      "A record is longer than %d MiB. Look for a quote or bracket that is never closed, and check "
      "that lines end with a line feed, or with the source's tuple_delimiter.",
      kLongestRecord >> 20);
}

RecordStream::RecordStream(Interpretation interpretation) { Adopt(std::move(interpretation)); }

RecordStream::RecordStream(Expectation expected) : live_(std::move(expected)) {}

RecordStream RecordStream::OfWholeRecords(Interpretation interpretation) {
  interpretation.encoding = std::string(kUtf8);
  interpretation.detection.preamble = 0;
  RecordStream stream(std::move(interpretation));
  stream.has_whole_blocks_ = true;
  return stream;
}

// A logger whose file was rotated goes on in the order of its last header, without repeating that.
void RecordStream::Adopt(Interpretation interpretation) {
  Detection& detection = interpretation.detection;
  if (detection.has_header && (!live_ || live_->framing != Framing::kDocuments)) {
    last_with_header_ = detection.format;
    sample_with_header_ = sample_;
  }
  if (last_with_header_ != nullptr) detection.format = last_with_header_;
  decoder_.emplace(interpretation.encoding);
  interpretation_ = std::move(interpretation);
}

absl::StatusOr<RecordRun> RecordStream::Add(absl::Span<char> bytes, Ending ending, bool gives_up,
                                            Arena& arena) {
  const bool is_last = EndsStream(ending);
  const bool is_impatient = live_ && (gives_up || ending == Ending::kDrained);
  if (bytes.empty() && !is_last && !is_impatient) return RecordRun();
  if (!interpretation_) {
    start_.append(bytes.data(), bytes.size());
    NES_RETURN_IF_ERROR(LookAtStart(is_last, is_impatient));
    if (!interpretation_) return RecordRun();
    // All that it has brought so far is this block.
    bytes = {arena.Allocate<char>(start_.size()), start_.size()};
    std::ranges::copy(std::exchange(start_, {}), bytes.begin());
  }
  NES_ASSIGN_OR_RETURN(RecordRun run,
                       Cut(JoinUnfinished(bytes, is_last, arena), is_last, is_impatient));
  if (live_) LookAgain(is_last);
  return run;
}

absl::Status RecordStream::LookAtStart(bool is_whole, bool gives_up) {
  NES_ASSIGN_OR_RETURN(Interpretation interpretation, Interpret({start_, is_whole}, *live_));
  const Detection& detection = interpretation.detection;
  const bool has_lines = start_.find_first_of("\r\n") != std::string::npos ||
                         detection.format->MeasureWithoutWaiting(start_) > 0;
  holds_lines_ = has_lines && detection.certainty != Certainty::kTooEarly;
  const bool has_waited = holds_lines_ && (gives_up || has_given_up_);
  // Messages are acknowledged with their block, so none may wait for the next.
  const bool cannot_wait = is_whole || live_->framing == Framing::kMessages;
  if (detection.certainty == Certainty::kFull || has_waited || cannot_wait ||
      start_.size() >= kSampleSize) {
    auto sample = std::make_shared<proto::StoredSample>();
    sample->set_bytes(start_.substr(0, kSampleSize));
    sample->set_is_whole(is_whole);
    sample_ = std::move(sample);
    Adopt(std::move(interpretation));
  }
  return absl::OkStatus();
}

// If nothing has fitted so far, a header may yet come. But what has been decoded cannot go back.
void RecordStream::LookAgain(bool is_new_stream) {
  const bool is_undecoded =
      interpretation_->encoding == kUtf8 || interpretation_->encoding == kAsciiSoFar;
  const bool is_provisional = interpretation_->detection.certainty == Certainty::kNone &&
                              is_undecoded && !is_in_overlong_ && unfinished_.size() < kSampleSize;
  if (!is_new_stream && !is_provisional) return;
  interpretation_.reset();
  start_ = std::exchange(unfinished_, {});
  has_given_up_ = !is_new_stream;
  position_ = 0;
}

Text RecordStream::JoinUnfinished(absl::Span<char> bytes, bool is_last, Arena& arena) {
  const absl::string_view decoded = decoder_->Decode({bytes.data(), bytes.size()}, is_last);
  const size_t total = unfinished_.size() + decoded.size();
  char* start = nullptr;
  if (decoded.data() == bytes.data() && unfinished_.size() <= kHeadroom) {
    start = bytes.data() - unfinished_.size();
  } else {
    start = arena.Allocate<char>(total);
    std::ranges::copy(decoded, start + unfinished_.size());
  }
  std::ranges::copy(unfinished_, start);
  return {.data = start, .size = total};
}

// Uses up what is left of the preamble, or of a record that was too long.
size_t RecordStream::MeasureSkipped(absl::string_view bytes) {
  Detection& detection = interpretation_->detection;
  if (is_in_overlong_) {
    const size_t ended = detection.format->MeasureWithoutWaiting(bytes);
    is_in_overlong_ = ended == 0;
    return is_in_overlong_ ? bytes.size()
                           : detection.format->MeasureFirstRecord(bytes.substr(0, ended));
  }
  const size_t size = std::min(detection.preamble, bytes.size());
  detection.preamble -= size;
  return size;
}

absl::StatusOr<RecordRun> RecordStream::Cut(Text joined, bool is_last, bool gives_up) {
  Detection& detection = interpretation_->detection;
  const InputFormat& format = *detection.format;
  RecordRun run{.format = detection.format,
                .sample = sample_with_header_ != nullptr ? sample_with_header_ : sample_,
                .position = position_,
                .offset = offset_,
                .skipped_lines = std::exchange(interpretation_->preamble_lines, 0),
                .warnings = std::exchange(detection.warnings, {})};
  const bool was_in_overlong = is_in_overlong_;
  const size_t skipped = MeasureSkipped(joined.view());
  if (was_in_overlong) run.skipped_lines += format.CountLines(joined.view().substr(0, skipped));
  absl::string_view bytes = joined.view().substr(skipped);

  size_t whole = is_last || has_whole_blocks_ ? bytes.size() : format.MeasureWholeRecords(bytes);
  const size_t waiting = live_ && !is_last ? format.MeasureWithoutWaiting(bytes.substr(whole)) : 0;
  holds_lines_ = waiting > 0 && !gives_up && bytes.size() - whole <= kLongestLiveWait;
  if (!holds_lines_) whole += waiting;
  if (bytes.size() - whole > kLongestRecord) {
    if (!live_) return absl::InvalidArgumentError(DescribeOverlongRecord());
    run.precedes_overlong = is_in_overlong_ = true;
    bytes = bytes.substr(0, whole);
  }
  unfinished_ = std::string(bytes.substr(whole));
  is_in_overlong_ = is_in_overlong_ && !is_last;
  run.records = {.data = bytes.data(), .size = whole};
  position_ += whole;
  offset_ += whole;
  return run;
}

void RecordStream::Save(proto::StoredStream& stored) const {
  if (sample_with_header_ != nullptr)
    *stored.mutable_samples()->mutable_last_with_header() = *sample_with_header_;
  stored.set_start(start_);
  stored.set_unfinished(unfinished_);
  stored.set_position(position_);
  stored.set_offset(offset_);
  stored.set_has_given_up(has_given_up_);
  stored.set_is_in_overlong(is_in_overlong_);
  stored.set_holds_lines(holds_lines_);
  stored.set_is_interpreted(interpretation_.has_value());
  if (!interpretation_) return;
  if (sample_ != nullptr && sample_ != sample_with_header_)
    *stored.mutable_samples()->mutable_current() = *sample_;
  stored.set_preamble(interpretation_->detection.preamble);
  stored.set_preamble_lines(interpretation_->preamble_lines);
  stored.set_encoding(decoder_->encoding());
  stored.set_undecoded(decoder_->waiting());
}

absl::Status RecordStream::AdoptAgain(const proto::StoredSample& sample) {
  NES_ASSIGN_OR_RETURN(Interpretation found,
                       Interpret({sample.bytes(), sample.is_whole()}, *live_));
  sample_ = std::make_shared<proto::StoredSample>(sample);
  Adopt(std::move(found));
  return absl::OkStatus();
}

absl::Status RecordStream::Restore(const proto::StoredStream& stored) {
  const proto::StoredSamples& samples = stored.samples();
  if (live_ && samples.has_last_with_header())
    NES_RETURN_IF_ERROR(AdoptAgain(samples.last_with_header()));
  if (live_ && samples.has_current()) NES_RETURN_IF_ERROR(AdoptAgain(samples.current()));
  start_ = stored.start();
  unfinished_ = stored.unfinished();
  position_ = stored.position();
  offset_ = stored.offset();
  has_given_up_ = stored.has_given_up();
  is_in_overlong_ = stored.is_in_overlong();
  holds_lines_ = stored.holds_lines();
  if (live_ && !stored.is_interpreted()) interpretation_.reset();
  if (!interpretation_) return absl::OkStatus();
  interpretation_->detection.preamble = stored.preamble();
  interpretation_->preamble_lines = stored.preamble_lines();
  decoder_.emplace(stored.encoding(), stored.undecoded());
  return absl::OkStatus();
}

}  // namespace nes
