#include "nes-runtime/history/history.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "absl/strings/str_cat.h"

#include "grpc/stored.pb.h"
#include "nes-common/program/long_wait.h"
#include "nes-common/quantity.h"
#include "nes-common/status.h"

namespace nes {
namespace {

// However short the history, a reader may lag by this much. A durable one lets go only as it
// commits.
constexpr uint64_t kLeastLead = 64'000'000;

constexpr uint64_t kMostUnstoredBytes = uint64_t{16} << 20;
constexpr uint64_t kSqueezeBytes = uint64_t{4} << 20;

absl::Status Dropped() { return absl::FailedPreconditionError("It has been dropped or replaced."); }

}  // namespace

History::Hold::~Hold() {
  const Lock lock(history_->mutex_);
  history_->holds_.erase(history_->holds_.find(position_));
  history_->changed_.notify_all();
}

absl::StatusOr<std::shared_ptr<History>> History::Open(std::string prefix, Journal* journal) {
  std::shared_ptr<History> history(new History(std::move(prefix), journal));
  if (journal != nullptr) NES_RETURN_IF_ERROR(history->Load());
  return history;
}

absl::Status History::Load() {
  if (!journal_->Has(prefix_ + "state", 0)) return absl::OkStatus();
  NES_ASSIGN_OR_RETURN(const auto state,
                       journal_->ReadMessage<proto::StoredHistory>(prefix_ + "state", 0));
  writer_ = {state.writer(), state.written()};
  has_run_out_ = state.has_run_out();
  limits_.bytes = state.most_bytes();
  if (state.has_most_microseconds()) limits_.age = absl::Microseconds(state.most_microseconds());
  return pages_.Load(state.end());
}

void History::Store(Transaction transaction) {
  if (journal_ == nullptr || is_erased_) return;
  proto::StoredHistory state;
  state.set_end(pages_.end());
  state.set_writer(writer_.id);
  state.set_written(writer_.bytes);
  state.set_has_run_out(has_run_out_);
  state.set_most_bytes(limits_.bytes);
  if (limits_.age != absl::InfiniteDuration())
    state.set_most_microseconds(absl::ToInt64Microseconds(limits_.age));
  transaction.Put(prefix_ + "state", 0, state.SerializeAsString());
  uint64_t bytes = 0;
  for (const Transaction::Change& change : transaction.changes) bytes += change.value.size();
  unstored_bytes_ += bytes;
  transaction.Then(
      std::bind_front(&History::NoteStored, shared_from_this(), pages_.sealed_end(), bytes));
  journal_->Commit(std::move(transaction));
}

void History::NoteStored(uint64_t sealed_end, uint64_t bytes) {
  const Lock lock(mutex_);
  pages_.NoteStored(sealed_end);
  unstored_bytes_ -= bytes;
  changed_.notify_all();
}

void History::AddWriter() {
  const Lock lock(mutex_);
  ++writers_;
}

void History::RemoveWriter() {
  Lock lock(mutex_);
  --writers_;
  listeners_.WakeAll(lock);
}

void History::Begin(Limits limits) {
  const Lock lock(mutex_);
  limits_ = limits;
  has_run_out_ = false;
  Store({});
}

uint64_t History::CountBytesOf(uint64_t writer) const {
  const Lock lock(mutex_);
  return writer_.id == writer ? writer_.bytes : 0;
}

absl::Status History::Append(absl::string_view bytes, Writer writer, absl::Time now) {
  Lock lock(mutex_);
  if (is_erased_) return Dropped();
  Transaction transaction;
  writer_ = writer;
  pages_.Append(bytes, now, transaction);
  Trim(now, transaction);
  Store(std::move(transaction));
  listeners_.WakeAll(lock);
  return absl::OkStatus();
}

void History::RunOut() {
  const Lock lock(mutex_);
  has_run_out_ = true;
  Store({});
}

void History::Trim(absl::Time now, Transaction& transaction) {
  const absl::Time oldest = now - limits_.age;
  const uint64_t most_bytes = std::min(limits_.bytes, squeezed_to_.value_or(UINT64_MAX));
  const uint64_t needed = holds_.empty() ? pages_.end() : *holds_.begin();
  uint64_t spent = pages_.begin();
  for (const PageList::Page& page : pages_.pages()) {
    const bool has_room = pages_.end() - page.begin <= most_bytes;
    if (page.end > needed || (has_room && page.newest >= oldest)) break;
    spent = page.end;
  }
  pages_.DropUntil(spent, transaction);
}

void History::Sweep(absl::Time now, bool is_disk_full) {
  const Lock lock(mutex_);
  const uint64_t size = pages_.end() - pages_.begin();
  squeezed_to_.reset();
  if (is_disk_full) squeezed_to_ = size - std::min(size, kSqueezeBytes);
  Transaction transaction;
  pages_.SealIfBefore(now - limits_.age, transaction);
  Trim(now, transaction);
  if (!transaction.changes.empty()) Store(std::move(transaction));
}

bool History::is_held_back() const {
  const uint64_t lead =
      std::max(std::min(limits_.bytes, squeezed_to_.value_or(UINT64_MAX)), kLeastLead);
  return !is_erased_ && !holds_.empty() && pages_.end() - *holds_.begin() > lead;
}

bool History::IsHeldBack() const {
  const Lock lock(mutex_);
  return is_held_back();
}

bool History::AwaitRoom(const std::stop_token& stop) {
  const auto has_room = [&] {
    return !is_held_back() && unstored_bytes_ <= kMostUnstoredBytes;
  };
  if (const Lock lock(mutex_); has_room()) return true;
  AnnounceLongWait();
  Lock lock(mutex_);
  return changed_.wait(lock, stop, has_room);
}

bool History::AwaitStored(const std::stop_token& stop) {
  AnnounceLongWait();
  Lock lock(mutex_);
  return changed_.wait(lock, stop, [&] { return unstored_bytes_ == 0; });
}

std::shared_ptr<History::Hold> History::AddHold(uint64_t position) {
  holds_.insert(position);
  return std::make_shared<Hold>(shared_from_this(), position);
}

absl::StatusOr<std::shared_ptr<History::Hold>> History::HoldSince(absl::Time time, absl::Time now) {
  const Lock lock(mutex_);
  NES_ASSIGN_OR_RETURN(const uint64_t position, pages_.Find(std::max(time, now - limits_.age)));
  return AddHold(position);
}

absl::StatusOr<std::shared_ptr<History::Hold>> History::HoldAt(uint64_t position) {
  const Lock lock(mutex_);
  if (position >= pages_.begin() && position <= pages_.end()) return AddHold(position);
  return absl::DataLossError(
      "Its history no longer has the rows that the query was to read next. Submit it again.");
}

absl::StatusOr<History::Prospect> History::LookFrom(uint64_t position) const {
  const Lock lock(mutex_);
  if (is_erased_) return Dropped();
  Prospect prospect{.all_bytes = pages_.end() - position,
                    .has_writer = writers_ > 0,
                    .has_run_out = has_run_out_ && writers_ == 0};
  if (prospect.all_bytes == 0) return prospect;
  prospect.next_bytes = pages_.PageAt(position).end - position;
  prospect.written = pages_.TimeAt(position);
  return prospect;
}

absl::Status History::Read(const Hold& hold, size_t size, char* destination) const {
  Lock lock(mutex_);
  if (is_erased_) return Dropped();
  PageList::Page page = pages_.PageAt(hold.position());
  if (page.content == nullptr) {
    lock.unlock();
    NES_ASSIGN_OR_RETURN(page.content, pages_.Fetch(page));
  }
  page.content->bytes().copy(destination, size, hold.position() - page.begin);
  return absl::OkStatus();
}

void History::Watch(const std::shared_ptr<const Wake>& listener) {
  const Lock lock(mutex_);
  listeners_.Add(listener);
}

std::string History::Describe() const {
  const Lock lock(mutex_);
  if (pages_.pages().empty()) return "no history";
  return absl::StrCat(
      DescribeBytes(static_cast<double>(pages_.end() - pages_.begin())), " of history since ",
      absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", pages_.TimeAt(pages_.begin()), absl::UTCTimeZone()),
      squeezed_to_ ? ", cut short as the disk is nearly full" : "");
}

void History::Erase() {
  Lock lock(mutex_);
  is_erased_ = true;
  Transaction transaction;
  pages_.DropUntil(pages_.end(), transaction);
  transaction.ErasePrefix(prefix_);
  if (journal_ != nullptr) journal_->Commit(std::move(transaction));
  changed_.notify_all();
  listeners_.WakeAll(lock);
}

}  // namespace nes
