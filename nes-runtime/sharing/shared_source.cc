#include "nes-runtime/sharing/shared_source.h"

#include <chrono>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "boost/asio/io_context.hpp"
#include "boost/asio/post.hpp"

#include "grpc/stored.pb.h"
#include "nes-runtime/sharing/parsed_once.h"

namespace nes {
namespace {

Portion ToPortion(const std::shared_ptr<RunCodec::Parcel>& parcel) {
  return {.number = parcel->number,
          .size = parcel->block_size,
          .ending = parcel->ending,
          .read = [parcel](Arena& /*arena*/) -> absl::StatusOr<RecordRun> {
            RecordRun run = parcel->run;
            const InputFormat* format =
                parcel->parsed_once != nullptr ? parcel->parsed_once.get() : run.format.get();
            if (format != nullptr) run.format = {parcel, format};  // It keeps the records alive.
            return run;
          },
          .arrival = parcel->arrival};
}

uint64_t CountLinesOf(const RunCodec::Parcel& parcel) {
  const RecordRun& run = parcel.run;
  return run.format == nullptr ? 0 : run.format->CountLines(run.records.view());
}

}  // namespace

class SharedSource::Member final : public Intake {
 public:
  // It must have been counted.
  Member(std::shared_ptr<SharedSource> source, std::unique_ptr<Runs::Reader> reader,
         SampleGate gate)
      : source_(std::move(source)), reader_(std::move(reader)), gate_(gate) {}

  void BeginWith(uint64_t block, std::shared_ptr<SourceLog::Hold> hold) {
    next_block_ = block;
    hold_ = std::move(hold);
  }

  void Save(proto::StoredSource& stored, Transaction& transaction) const override {
    stored.set_log(source_->log_->id());
    stored.set_next_block(next_block_);
    transaction.Then(std::bind_front(&SourceLog::Hold::Advance, hold_, next_block_));
  }

  ~Member() override {
    if (block_limit_ != 0) source_->ReplaceBlockLimit(block_limit_, 0);
    if (!has_left_ && source_->RemoveMember(gate_.interval())) source_->Close();
  }

  std::string name() const override { return source_->intake_->name(); }
  bool is_live() const override { return true; }

  Connection connection() const override {
    Connection connection = source_->intake_->connection();
    std::vector<std::string> remarks;
    if (!connection.description.empty()) remarks.push_back(connection.description);
    if (const size_t readers = source_->runs_->reader_count(); readers > 1)
      remarks.push_back(absl::StrCat("shared by ", readers));
    if (std::string lag = reader_->DescribeLag(); !lag.empty()) remarks.push_back(std::move(lag));
    connection.description = absl::StrJoin(remarks, ", ");
    return connection;
  }

  void Start(Wake wake) override {
    reader_->Start(std::move(wake));
    source_->Start();
  }

  void LimitBlocks(size_t bytes) override {
    source_->ReplaceBlockLimit(std::exchange(block_limit_, bytes), bytes);
  }

  void AllowShedding(bool may_skip) override {
    may_skip_ = may_skip;
    reader_->AllowShedding(may_skip ? CountLinesOf : nullptr);
  }

  std::optional<Portion> Claim() override {
    std::optional<Portion> portion = ClaimNext();
    if (portion && may_skip_) portion->skipped_rows = reader_->TakeSkipped();
    return portion;
  }

  // The last one gets all that the source has read.
  void Drain() override {
    if (std::exchange(has_left_, true)) return;
    if (source_->RemoveMember(gate_.interval())) {
      source_->Post(&SharedSource::CloseAndPump);
    } else {
      reader_->EndHere();
    }
  }

  std::unique_ptr<Intake> Fork() const override {
    auto fork = std::make_unique<Member>(source_, reader_->Fork(), gate_);
    fork->next_block_ = next_block_;
    fork->has_left_ = has_left_;
    const std::scoped_lock lock(source_->mutex_);
    if (!has_left_) source_->members_.insert(gate_.interval());
    return fork;
  }

 private:
  std::optional<Portion> ClaimNext() {
    absl::StatusOr<Runs::Parcel> parcel = reader_->Take();
    while (parcel.ok() && *parcel != nullptr && !Wants(**parcel)) parcel = reader_->Take();
    if (!parcel.ok()) {
      return Portion{.ending = Ending::kEnd, .read = [error = parcel.status()](Arena& /*arena*/) {
                       return absl::StatusOr<RecordRun>(error);
                     }};
    }
    if (*parcel != nullptr) return ToPortion(*parcel);
    return reader_->is_at_end() ? std::optional(Portion{.ending = Ending::kDrained}) : std::nullopt;
  }

  bool Wants(const RunCodec::Parcel& parcel) {
    const bool is_last = parcel.ending == Ending::kEnd || parcel.ending == Ending::kDrained;
    if (parcel.number < next_block_ && !is_last) return false;
    next_block_ = parcel.number + 1;
    return gate_.interval() == absl::InfiniteDuration() || gate_.Admits(parcel.sample) || is_last;
  }

  const std::shared_ptr<SharedSource> source_;
  const std::unique_ptr<Runs::Reader> reader_;
  SampleGate gate_;
  uint64_t next_block_ = 0;
  std::shared_ptr<SourceLog::Hold> hold_;  // Null unless its query is durable.
  size_t block_limit_ = 0;
  bool may_skip_ = false;
  bool has_left_ = false;
};

SharedSource::SharedSource(plan::Source plan, std::unique_ptr<Intake> intake,
                           std::shared_ptr<SourceLog> log, IoPool& io, uint64_t quota)
    : plan_(std::move(plan)),
      schema_(std::make_shared<Schema>(plan_.schema)),
      log_(std::move(log)),
      io_(io),
      runs_(std::make_shared<Runs>(quota)),
      intake_(std::move(intake)) {}

bool SharedSource::is_open() const {
  const std::scoped_lock lock(mutex_);
  return is_open_;
}

std::unique_ptr<Intake> SharedSource::Join(const Options& options, bool is_durable,
                                           std::optional<uint64_t> first) {
  const SampleGate gate(options.Has(kPollInterval) ? options.GetDuration(kPollInterval)
                                                   : absl::InfiniteDuration());
  const std::scoped_lock lock(mutex_);
  if (!is_open_) return nullptr;
  members_.insert(gate.interval());
  auto member = std::make_unique<Member>(shared_from_this(),
                                         runs_->AddReader(/*pushes_back=*/is_durable), gate);
  if (log_ == nullptr) return member;
  // In this order, so that its first block is both logged and published after it has come.
  auto hold =
      is_durable ? std::make_shared<SourceLog::Hold>(log_, first.value_or(log_->end())) : nullptr;
  member->BeginWith(first.value_or(log_->end()), std::move(hold));
  return member;
}

void SharedSource::ReplaceBlockLimit(size_t before, size_t bytes) {
  const std::scoped_lock lock(mutex_);
  if (before != 0) block_limits_.erase(block_limits_.find(before));
  if (bytes != 0) block_limits_.insert(bytes);
  intake_->LimitBlocks(block_limits_.empty() ? SIZE_MAX : *block_limits_.begin());
}

bool SharedSource::RemoveMember(absl::Duration poll_interval) {
  const std::scoped_lock lock(mutex_);
  members_.erase(members_.find(poll_interval));
  if (members_.empty()) is_open_ = false;
  if (is_open_ && poll_interval < *members_.begin()) Post(&SharedSource::FollowDemand);
  return members_.empty();
}

void SharedSource::FollowDemand() {
  const std::scoped_lock intake_lock(intake_mutex_);
  std::unique_lock lock(mutex_);
  if (members_.empty() || *members_.begin() == poll_interval_) return;
  poll_interval_ = *members_.begin();
  lock.unlock();
  intake_->SetPollInterval(poll_interval_);
}

void SharedSource::Start() {
  if (plan_.connector.options.Has(kPollInterval)) FollowDemand();
  std::call_once(started_, [&] {
    runs_->SetProducer([this] { Post(&SharedSource::Pump); });  // A reader keeps this alive.
    const std::scoped_lock lock(intake_mutex_);
    intake_->Start([weak = weak_from_this()] {
      if (const std::shared_ptr<SharedSource> self = weak.lock()) self->Pump();
    });
  });
  Post(&SharedSource::Pump);
}

void SharedSource::Post(void (SharedSource::*action)()) {
  boost::asio::post(io_.context(), std::bind_front(action, shared_from_this()));
}

void SharedSource::Pump() {
  const std::scoped_lock lock(intake_mutex_);
  while (!has_ended_ && runs_->is_wanted()) {
    std::optional<Portion> portion = intake_->Claim();
    if (!portion) return;
    PublishOrFail(*std::move(portion));
  }
}

void SharedSource::PublishOrFail(Portion portion) {
  auto parcel = std::make_shared<RunCodec::Parcel>(RunCodec::Parcel{.number = portion.number,
                                                                    .block_size = portion.size,
                                                                    .ending = portion.ending,
                                                                    .arrival = portion.arrival});
  // Blocks without bytes come between samples too.
  parcel->sample = {.begins = !is_within_sample_ && portion.size > 0,
                    .time = absl::FromChrono(std::chrono::steady_clock::now().time_since_epoch()),
                    .spacing = poll_interval_};
  is_within_sample_ = (is_within_sample_ || portion.size > 0) && portion.ending == Ending::kMore;
  parcel->memory.Reserve(RecordStream::kHeadroom + portion.size);
  absl::StatusOr<RecordRun> run = portion.read(parcel->memory);
  has_ended_ = portion.is_last() || !run.ok();
  if (has_ended_) {
    const std::scoped_lock lock(mutex_);
    is_open_ = false;
  }
  if (!run.ok()) return runs_->Fail(run.status());
  if (!run->warnings.empty()) warnings_ = run->warnings;
  run->warnings = warnings_;
  // A single reader converts only the rows that it needs.
  if (run->format != nullptr && runs_->reader_count() > 1)
    parcel->parsed_once = ParseOnce(run->format, schema_);
  parcel->run = *std::move(run);
  runs_->Publish(std::move(parcel));
  if (portion.receipt) portion.receipt();
}

void SharedSource::Close() {
  const std::scoped_lock lock(intake_mutex_);
  intake_->Drain();
}

void SharedSource::CloseAndPump() {
  Close();
  Pump();
}

}  // namespace nes
