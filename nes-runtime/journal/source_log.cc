#include "nes-runtime/journal/source_log.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"

#include "grpc/stored.pb.h"
#include "nes-common/status.h"
#include "nes-runtime/input/messages/deduplication.h"
#include "nes-runtime/journal/stored_values.h"

namespace nes {
namespace {

constexpr const char* kPrefix = "source/";

// The source is not read while so much is on its way to the disk.
constexpr uint64_t kMostUnstoredBytes = uint64_t{8} << 20;

std::string NameOf(uint64_t id) { return absl::StrCat(kPrefix, absl::Hex(id, absl::kZeroPad16)); }
std::string SamplesOf(const std::string& name) { return name + "/samples"; }

bool EndsSource(const proto::StoredRun& run) {
  return Portion{.ending = static_cast<Ending>(run.ending())}.is_last();
}

}  // namespace

class SourceLog::LoggedIntake final : public ForwardingIntake {
 public:
  LoggedIntake(std::shared_ptr<SourceLog> log, std::unique_ptr<Intake> intake, Expectation expected,
               bool has_ended)
      : ForwardingIntake(std::move(intake)),
        log_(std::move(log)),
        expected_(std::move(expected)),
        has_ended_(has_ended),
        next_(log_->first_),
        replay_end_(log_->end_),
        samples_(log_->samples_) {}

  void Start(Wake wake) override {
    wake_ = wake;
    if (!has_ended_) inner().Start(std::move(wake));
  }

  std::optional<Portion> Claim() override {
    std::unique_lock lock(log_->mutex_);
    next_ = std::max(next_, std::min(log_->first_, replay_end_));
    const bool is_congested = log_->unstored_bytes_ > kMostUnstoredBytes;
    lock.unlock();
    if (next_ < replay_end_) return Replay(next_++);
    std::optional<Portion> portion = is_congested ? std::nullopt : inner().Claim();
    if (!portion) return std::nullopt;
    lock.lock();
    log_->end_ = portion->number + 1;
    Portion logged{portion->number,           portion->size,
                   portion->ending,           std::move(portion->read),
                   std::move(portion->place), std::exchange(portion->receipt, nullptr)};
    portion->read = [this, logged = std::move(logged)](Arena& arena) mutable {
      absl::StatusOr<RecordRun> run = logged.read(arena);
      if (run.ok()) log_->Append(logged, *run, wake_);
      return run;
    };
    return portion;
  }

 private:
  Portion Replay(uint64_t number) {
    auto stored = log_->journal_.ReadMessage<proto::StoredRun>(log_->name_, number);
    Portion portion{.number = number};
    if (stored.ok()) {
      portion.size = stored->block_size();
      portion.ending = static_cast<Ending>(stored->ending());
    }
    portion.read = [this, number,
                    stored = std::move(stored)](Arena& arena) -> absl::StatusOr<RecordRun> {
      NES_RETURN_IF_ERROR(stored.status());
      if (!stored->has_format()) return RecordRun();
      NES_RETURN_IF_ERROR(DetectFormatOf(number));
      return RecordRun{.format = format_,
                       .records = arena.Copy(stored->records()),
                       .position = stored->position(),
                       .offset = stored->offset(),
                       .skipped_lines = stored->skipped_lines(),
                       .precedes_overlong = stored->precedes_overlong()};
    };
    return portion;
  }

  absl::Status DetectFormatOf(uint64_t number) {
    const auto later = samples_.upper_bound(number);
    if (later == samples_.begin()) return absl::OkStatus();
    NES_ASSIGN_OR_RETURN(const auto sample, log_->journal_.ReadMessage<proto::StoredSample>(
                                                SamplesOf(log_->name_), *std::prev(later)));
    NES_ASSIGN_OR_RETURN(const Interpretation found,
                         Interpret({sample.bytes(), sample.is_whole()}, expected_));
    format_ = found.detection.format;
    samples_.erase(samples_.begin(), later);
    return absl::OkStatus();
  }

  const std::shared_ptr<SourceLog> log_;
  const Expectation expected_;
  const bool has_ended_;  // Before the restart.
  Wake wake_;

  uint64_t next_;
  const uint64_t replay_end_;
  std::set<uint64_t> samples_;  // That have yet to be used.
  std::shared_ptr<const InputFormat> format_;
};

SourceLog::Hold::Hold(std::shared_ptr<SourceLog> log, uint64_t number)
    : log_(std::move(log)), number_(number) {
  const std::scoped_lock lock(log_->mutex_);
  if (log_->holds_.empty()) log_->lease_->Hold();
  log_->holds_.insert(number);
  if (log_->first_ == log_->end_ && number > log_->end_) log_->first_ = log_->end_ = number;
}

SourceLog::Hold::~Hold() {
  const std::scoped_lock lock(log_->mutex_);
  log_->holds_.erase(log_->holds_.find(number_));
  log_->Trim();
}

void SourceLog::Hold::Advance(uint64_t number) {
  const std::scoped_lock lock(log_->mutex_);
  log_->holds_.erase(log_->holds_.find(std::exchange(number_, number)));
  log_->holds_.insert(number);
  log_->Trim();
}

SourceLog::SourceLog(Journal& journal, std::shared_ptr<Lease> lease)
    : journal_(journal),
      lease_(std::move(lease)),
      name_(NameOf(id())),
      keys_(name_ + "/keys", kRememberedKeys) {
  if (const auto runs = journal.List(name_); !runs.empty()) {
    first_ = runs.begin()->first;
    end_ = runs.rbegin()->first + 1;
  }
  for (const auto& [number, size] : journal.List(SamplesOf(name_))) samples_.insert(number);
}

void SourceLog::Sweep(Journal& journal, const std::set<uint64_t>& wanted) {
  Transaction transaction;
  for (const std::string& name : journal.ListNames(kPrefix)) {
    const auto is_its = [&](uint64_t id) {
      return name.starts_with(NameOf(id));
    };
    if (std::ranges::none_of(wanted, is_its)) transaction.ErasePrefix(name);
  }
  journal.CommitLazily(std::move(transaction));
}

uint64_t SourceLog::end() const {
  const std::scoped_lock lock(mutex_);
  return end_;
}

// The source begins a new stream, but positions go on, and so does the order of the last header.
absl::StatusOr<std::unique_ptr<Intake>> SourceLog::OpenIntake(const plan::Source& source,
                                                              const ConnectorContext& context) {
  const std::scoped_lock lock(mutex_);
  proto::StoredSource after;
  after.set_next_block(end_);
  proto::StoredRun newest;
  if (first_ < end_) {
    NES_ASSIGN_OR_RETURN(newest, journal_.ReadMessage<proto::StoredRun>(name_, end_ - 1));
    offset_ = newest.offset() + newest.records().size();
    after.mutable_stream()->set_offset(offset_);
    if (newest.has_place()) *after.mutable_place() = newest.place();
  }
  if (!samples_.empty()) {
    NES_ASSIGN_OR_RETURN(
        *after.mutable_stream()->mutable_samples()->mutable_current(),
        journal_.ReadMessage<proto::StoredSample>(SamplesOf(name_), *samples_.rbegin()));
  }
  NES_ASSIGN_OR_RETURN(const std::vector<uint64_t> keys, keys_.Load(journal_));
  NES_ASSIGN_OR_RETURN(std::unique_ptr<Intake> intake, OpenOwnIntake(source, context, after, keys));
  NES_ASSIGN_OR_RETURN(Expectation expected,
                       Expect(source.connector, source.schema, source.is_inferred));
  return std::make_unique<LoggedIntake>(shared_from_this(), std::move(intake), std::move(expected),
                                        EndsSource(newest));
}

void SourceLog::Append(const Portion& portion, const RecordRun& run, const Wake& on_stored) {
  const std::scoped_lock lock(mutex_);
  if (run.format != nullptr) offset_ = run.offset + run.records.size;
  if (holds_.empty()) {
    first_ = end_;
    if (portion.receipt) portion.receipt();
    return;
  }
  proto::StoredRun stored;
  stored.set_block_size(portion.size);
  // A drain is its queries' wish, which they store themselves. One that has halted must not end.
  const Ending ending = portion.ending == Ending::kDrained ? Ending::kMore : portion.ending;
  stored.set_ending(static_cast<uint32_t>(ending));
  stored.set_has_format(run.format != nullptr);
  stored.set_records(std::string(run.records.view()));
  stored.set_position(run.position);
  stored.set_offset(offset_ - run.records.size);
  stored.set_skipped_lines(run.skipped_lines);
  stored.set_precedes_overlong(run.precedes_overlong);
  if (!portion.place.empty()) *stored.mutable_place() = ToProto(portion.place);
  Transaction transaction;
  transaction.Put(name_, portion.number, stored.SerializeAsString());
  if (run.sample != nullptr && std::exchange(last_sample_, run.sample) != run.sample) {
    transaction.Put(SamplesOf(name_), portion.number, run.sample->SerializeAsString());
    samples_.insert(portion.number);
  }
  keys_.Append(portion.number, run.new_keys, transaction);
  if (portion.receipt) transaction.Then(portion.receipt);
  unstored_bytes_ += run.records.size;
  transaction.Then([self = shared_from_this(), size = run.records.size, on_stored] {
    std::unique_lock held(self->mutex_);
    const bool was_congested = self->unstored_bytes_ > kMostUnstoredBytes;
    self->unstored_bytes_ -= size;
    held.unlock();
    if (was_congested) on_stored();
  });
  journal_.Commit(std::move(transaction));
}

// The newest block stays, for its number and its offset.
void SourceLog::Trim() {
  Transaction transaction;
  if (holds_.empty()) {
    first_ = end_;
    samples_.clear();
    last_sample_.reset();
    transaction.ErasePrefix(name_);
    transaction.Then([lease = lease_] { lease->Release(); });
    return journal_.Commit(std::move(transaction));
  }
  const uint64_t needed = std::min(*holds_.begin(), end_ - 1);
  if (first_ == end_ || needed <= first_) return;
  transaction.EraseBelow(name_, first_ = needed);
  if (const auto later = samples_.upper_bound(needed); later != samples_.begin()) {
    samples_.erase(samples_.begin(), std::prev(later));
    transaction.EraseBelow(SamplesOf(name_), *samples_.begin());
  }
  journal_.CommitLazily(std::move(transaction));
}

}  // namespace nes
