#include "nes-runtime/output/committed_sink.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>
#include <optional>
#include <utility>

#include "absl/time/clock.h"

#include "nes-common/program/long_wait.h"
#include "nes-common/status.h"
#include "nes-runtime/journal/stored_values.h"
#include "nes-runtime/metronome.h"
#include "nes-runtime/quality/pacer.h"

namespace nes {
namespace {

using Clock = std::chrono::steady_clock;

// A sink with transactions loses nothing by settling seldom. The outbox only keeps more.
constexpr Clock::duration kSettlingInterval = std::chrono::seconds(1);

constexpr absl::Duration kRetryInterval = absl::Seconds(1);

// Passes committed parcels to the sink, in jobs on the task queue.
class Delivery : public std::enable_shared_from_this<Delivery> {
 public:
  Delivery(CommittedSink parts, const std::optional<proto::StoredSinkCursor>& cursor)
      : parts_(std::move(parts)),
        is_resumed_(cursor.has_value()),
        cursor_(cursor.value_or(proto::StoredSinkCursor())),
        settled_cursor_(cursor_),
        has_finished_(cursor_.has_finished()) {
    parts_.statistics.rows_out = cursor_.rows();
  }

  void Start(Wake wake) {
    wake_ = std::move(wake);
    parts_.outbox->SetReader(MakePost());
    Post();
  }

  void Interrupt() { stop_.request_stop(); }

  // Waits for a job that is running.
  void Close() {
    Interrupt();
    const std::scoped_lock lock(sink_mutex_);
    is_closed_ = true;
    retries_.reset();
    parts_.opened.sink.reset();
  }

  // Whether the sink has finished, and that is on disk.
  absl::StatusOr<bool> has_finished() const {
    const std::scoped_lock lock(mutex_);
    if (!status_.ok()) return status_;
    return has_finished_;
  }

 private:
  Wake MakePost() {
    return [weak = weak_from_this()] {
      if (const std::shared_ptr<Delivery> self = weak.lock()) self->Post();
    };
  }

  void Post() {
    if (requests_++ > 0) return;
    TaskQueue::Job work = [self = shared_from_this()](Thread& /*thread*/) {
      self->Work();
    };
    if (parts_.pacer == nullptr) return parts_.tasks.Post(std::move(work));
    const Instant now = SteadyNow();
    parts_.tasks.Post(std::move(work), parts_.pacer->UrgencyOf(now, now));
  }

  void Work() {
    for (uint64_t seen = requests_; seen > 0; seen = (requests_ -= seen)) {
      std::unique_lock sink_lock(sink_mutex_);
      if (is_closed_) return;
      const absl::Status status = has_finished().ok() ? Attempt() : absl::OkStatus();
      sink_lock.unlock();
      std::unique_lock lock(mutex_);
      status_.Update(status);
      lock.unlock();
      wake_();
    }
  }

  // A sink that cannot even begin was most likely given wrong options, and lost data stays lost.
  absl::Status Attempt() {
    if (absl::Now() < next_attempt_) return absl::OkStatus();
    absl::Status status = Deliver();
    if (status.ok()) {
      if (retries_) parts_.statistics.SetSinkError("");
      retries_.reset();
      return status;
    }
    const bool can_resume = is_resumed_ || is_beginning_stored_;
    if (!can_resume || absl::IsDataLoss(status) || stop_.stop_requested()) return status;
    FallBack(status);
    return absl::OkStatus();
  }

  void FallBack(const absl::Status& reason) {
    parts_.statistics.SetSinkError(std::string(reason.message()));
    parts_.opened.sink.reset();
    cursor_ = settled_cursor_;
    parts_.statistics.rows_out = cursor_.rows();
    is_resumed_ = true;
    has_begun_ = false;
    next_attempt_ = absl::Now() + (kRetryInterval / 2);
    if (!retries_) retries_.emplace(parts_.io, kRetryInterval, MakePost());
  }

  absl::Status Deliver() {
    if (cursor_.has_finished()) return absl::OkStatus();
    if (!std::exchange(has_begun_, true)) NES_RETURN_IF_ERROR(Begin());
    if (!is_resumed_ && !is_beginning_stored_) return absl::OkStatus();
    Sink& sink = *parts_.opened.sink;
    while (!stop_.stop_requested() && parts_.outbox->Claim(cursor_.delivered() + 1)) {
      NES_ASSIGN_OR_RETURN(const Outbox::Parcel parcel,
                           parts_.outbox->Read(cursor_.delivered() + 1));
      if (!parcel.chunk.bytes.empty())
        NES_RETURN_IF_ERROR(sink.Write(parcel.chunk.bytes, stop_.get_token()));
      parts_.statistics.NoteLatency(parcel.chunk.arrival, parcel.chunk.rows);
      if (parcel.progress.ended) {
        NES_RETURN_IF_ERROR(sink.Flush(stop_.get_token()));
        if (parcel.progress.watermark == kEndOfTime) sink.NoteRunOut();
        NES_RETURN_IF_ERROR(sink.Finish(stop_.get_token()));
      }
      cursor_.set_delivered(cursor_.delivered() + 1);
      cursor_.set_rows(parts_.statistics.rows_out += parcel.chunk.rows);
      cursor_.set_has_finished(parcel.progress.ended);
      const bool is_due = parcel.progress.ended || Clock::now() - settled_ >= kSettlingInterval ||
                          parts_.outbox->is_beyond_quota();
      if (is_due || (!sink.has_transactions() && parcel.chunk.rows > 0))
        NES_RETURN_IF_ERROR(Settle());
    }
    return cursor_.has_finished() ? absl::OkStatus() : sink.Flush(stop_.get_token());
  }

  // No row may follow before it is on disk where a sink began, since it may be appending.
  absl::Status Begin() {
    if (parts_.opened.sink == nullptr) {
      NES_ASSIGN_OR_RETURN(parts_.opened.sink, parts_.opened.reopen());
    }
    Sink& sink = *parts_.opened.sink;
    const std::string header = parts_.opened.encoder.format->Header();
    if (is_resumed_) {
      // What the sink misses can be put back, unlike lost data of our own.
      const absl::Status resumed =
          sink.Resume(header, FromProto(cursor_.place()), stop_.get_token());
      return absl::IsDataLoss(resumed) ? absl::FailedPreconditionError(resumed.message()) : resumed;
    }
    NES_RETURN_IF_ERROR(sink.Start(header, stop_.get_token()));
    return Settle();
  }

  absl::Status Settle() {
    Sink& sink = *parts_.opened.sink;
    if (sink.has_transactions()) AnnounceLongWait();
    if (!cursor_.has_finished()) NES_RETURN_IF_ERROR(sink.Flush(stop_.get_token()));
    NES_ASSIGN_OR_RETURN(const Place place, sink.Settle(stop_.get_token()));
    settled_ = Clock::now();
    *cursor_.mutable_place() = ToProto(place);
    settled_cursor_ = cursor_;
    Transaction transaction;
    transaction.Put(parts_.name, 0, cursor_.SerializeAsString());
    parts_.outbox->Release(cursor_.delivered(), transaction);
    transaction.Then([weak = weak_from_this(), has_finished = cursor_.has_finished()] {
      if (const std::shared_ptr<Delivery> self = weak.lock()) self->NoteStored(has_finished);
    });
    parts_.journal.Commit(std::move(transaction));
    return absl::OkStatus();
  }

  void NoteStored(bool has_finished) {
    {
      const std::scoped_lock lock(mutex_);
      has_finished_ = has_finished;
    }
    if (!is_beginning_stored_.exchange(true)) Post();
    wake_();
  }

  CommittedSink parts_;
  Wake wake_;
  std::stop_source stop_;
  std::atomic<uint64_t> requests_ = 0;  // For a job to look again. One runs while there are any.
  std::atomic<bool> is_beginning_stored_ = false;

  std::mutex sink_mutex_;
  bool is_resumed_;
  proto::StoredSinkCursor cursor_;
  proto::StoredSinkCursor settled_cursor_;
  Clock::time_point settled_ = Clock::now();
  bool has_begun_ = false;
  bool is_closed_ = false;
  std::optional<Metronome> retries_;  // While the sink fails.
  absl::Time next_attempt_ = absl::InfinitePast();

  mutable std::mutex mutex_;
  absl::Status status_;
  bool has_finished_;
};

class CommittedSinkOutlet final : public Outlet {
 public:
  CommittedSinkOutlet(CommittedSink parts, const std::optional<proto::StoredSinkCursor>& cursor)
      : encoder_(parts.opened.encoder),
        outbox_(parts.outbox),
        delivery_(std::make_shared<Delivery>(std::move(parts), cursor)) {}
  CommittedSinkOutlet(const CommittedSinkOutlet&) = delete;
  CommittedSinkOutlet& operator=(const CommittedSinkOutlet&) = delete;
  ~CommittedSinkOutlet() override { delivery_->Close(); }

  absl::Status Start(Wake wake) override {
    delivery_->Start(std::move(wake));
    return absl::OkStatus();
  }

  void Encode(const Batch& batch, Arena& arena, std::string& bytes) const override {
    encoder_.Encode(batch, arena, bytes);
  }

  // Time is of no use to a sink, so it is no reason for a commit.
  absl::Status Write(std::vector<Chunk> chunks, Progress progress) override {
    if (!chunks.empty() || progress.ended) outbox_->Add(std::move(chunks), progress);
    return absl::OkStatus();
  }

  absl::StatusOr<Backlog> backlog() const override {
    NES_ASSIGN_OR_RETURN(const bool has_finished, delivery_->has_finished());
    return has_finished ? Backlog::kNone : std::max(outbox_->backlog(), Backlog::kSome);
  }

  void Interrupt() override { delivery_->Interrupt(); }

 private:
  const SinkEncoder encoder_;
  const std::shared_ptr<Outbox> outbox_;
  const std::shared_ptr<Delivery> delivery_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Outlet>> MakeCommittedSinkOutlet(CommittedSink parts) {
  std::optional<proto::StoredSinkCursor> cursor;
  if (parts.journal.Has(parts.name, 0)) {
    NES_ASSIGN_OR_RETURN(cursor, parts.journal.ReadMessage<proto::StoredSinkCursor>(parts.name, 0));
  }
  return std::make_unique<CommittedSinkOutlet>(std::move(parts), cursor);
}

}  // namespace nes
