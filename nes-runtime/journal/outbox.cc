#include "nes-runtime/journal/outbox.h"

#include <algorithm>
#include <numeric>

#include "nes-common/status.h"
#include "nes-runtime/journal/stored_values.h"

namespace nes {
namespace {

// Small chunks are joined up to this size, so that a long backlog has few entries.
constexpr size_t kParcelBytes = size_t{128} << 10;

std::string NameOfNewest(const std::string& name) { return name + "/newest"; }

}  // namespace

absl::StatusOr<std::shared_ptr<Outbox>> Outbox::Open(Journal& journal, std::string name,
                                                     Quota quota) {
  std::shared_ptr<Outbox> outbox(new Outbox(journal, std::move(name), quota));
  if (!journal.Has(NameOfNewest(outbox->name_), 0)) return outbox;
  NES_ASSIGN_OR_RETURN(const auto newest,
                       journal.ReadMessage<proto::StoredParcel>(NameOfNewest(outbox->name_), 0));
  for (const auto& [number, size] : journal.List(outbox->name_)) {
    outbox->sizes_.push_back(size);
    outbox->bytes_ += size;
  }
  outbox->progress_ = FromProto(newest.progress());
  outbox->numbered_ = newest.number();
  outbox->released_ = newest.number() - outbox->sizes_.size();
  outbox->spared_until_ = newest.spared_until();
  outbox->shed_rows_ = newest.shed_rows();
  return outbox;
}

void Outbox::Add(std::vector<Chunk> chunks, const Progress& progress) {
  const std::scoped_lock lock(mutex_);
  if (progress_.ended || (chunks.empty() && progress == progress_)) return;
  if (chunks.empty()) chunks.emplace_back();
  for (Chunk& chunk : chunks) {
    pending_bytes_ += chunk.bytes.size();
    Chunk* last = pending_.empty() ? nullptr : &pending_.back().chunk;
    if (last == nullptr || last->bytes.size() + chunk.bytes.size() > kParcelBytes) {
      pending_.push_back({std::move(chunk), progress_});
    } else {
      last->bytes += chunk.bytes;
      last->rows += chunk.rows;
      last->arrival = std::min(last->arrival, chunk.arrival);
    }
  }
  pending_.back().progress = progress_ = progress;
  pending_charge_.Set(pending_bytes_);
}

Outbox::Pending Outbox::pending() const {
  const std::scoped_lock lock(mutex_);
  return {.is_empty = pending_.empty(),
          .is_awaited = !pending_.empty() && progress_.is_live && is_reachable_,
          .bytes = pending_bytes_};
}

void Outbox::Commit(Transaction& transaction) {
  const std::scoped_lock lock(mutex_);
  if (pending_.empty()) return;
  Commitment commitment;
  proto::StoredParcel stored;
  for (Parcel& parcel : std::exchange(pending_, {})) {
    stored.set_number(++numbered_);
    arrivals_.push_back(parcel.chunk.arrival);
    *stored.mutable_progress() = ToProto(parcel.progress);
    stored.set_rows(parcel.chunk.rows);
    stored.set_bytes(std::move(parcel.chunk.bytes));
    transaction.Put(name_, numbered_, stored.SerializeAsString());
    commitment.sizes.push_back(transaction.changes.back().value.size());
  }
  pending_bytes_ = 0;
  pending_charge_.Set(0);
  if (quota_.drops_oldest) DropOldest(commitment, transaction);
  stored.clear_rows();
  stored.clear_bytes();
  stored.set_shed_rows(shed_rows_);
  stored.set_spared_until(spared_until_);
  transaction.Put(NameOfNewest(name_), 0, stored.SerializeAsString());
  transaction.Then(std::bind_front(&Outbox::NoteCommit, shared_from_this(), std::move(commitment)));
}

// A damaged parcel is left for the reader to report.
void Outbox::DropOldest(Commitment& commitment, Transaction& transaction) {
  if (emptying_from_ != kNone) return;
  uint64_t total = std::reduce(commitment.sizes.begin(), commitment.sizes.end(), bytes_);
  spared_until_ = std::max(spared_until_, released_);
  while (total > quota_.bytes && spared_until_ < released_ + sizes_.size()) {
    auto stored = journal_.ReadMessage<proto::StoredParcel>(name_, spared_until_ + 1);
    if (!stored.ok()) return;
    emptying_from_ = std::min(emptying_from_, ++spared_until_);
    shed_rows_ += stored->rows();
    stored->clear_rows();
    stored->clear_bytes();
    transaction.Put(name_, spared_until_, stored->SerializeAsString());
    total += commitment.emptied_sizes.emplace_back(stored->ByteSizeLong());
    total -= sizes_[spared_until_ - released_ - 1];
  }
}

void Outbox::NoteCommit(const Commitment& commitment) {
  std::unique_lock lock(mutex_);
  for (const uint64_t size : commitment.sizes) bytes_ += sizes_.emplace_back(size);
  for (const uint64_t size : commitment.emptied_sizes)
    bytes_ -= std::exchange(sizes_[emptying_from_++ - released_ - 1], size) - size;
  if (!commitment.emptied_sizes.empty()) emptying_from_ = kNone;
  const Wake on_commit = on_commit_;
  lock.unlock();
  if (on_commit) on_commit();
}

Backlog Outbox::backlog() const {
  const std::scoped_lock lock(mutex_);
  const bool pushes_back = bytes_ > quota_.bytes && !quota_.drops_oldest;
  if (pushes_back || pending_bytes_ > kMostPendingBytes) return Backlog::kFull;
  return pending_.empty() && released_ == numbered_ ? Backlog::kNone : Backlog::kSome;
}

void Outbox::SetReader(Wake on_commit) {
  const std::scoped_lock lock(mutex_);
  on_commit_ = std::move(on_commit);
}

uint64_t Outbox::released() const {
  const std::scoped_lock lock(mutex_);
  return released_;
}

uint64_t Outbox::committed() const {
  const std::scoped_lock lock(mutex_);
  return released_ + sizes_.size();
}

uint64_t Outbox::bytes() const {
  const std::scoped_lock lock(mutex_);
  return bytes_;
}

uint64_t Outbox::shed_rows() const {
  const std::scoped_lock lock(mutex_);
  return shed_rows_;
}

bool Outbox::Claim(uint64_t number) {
  const std::scoped_lock lock(mutex_);
  if (number > released_ + sizes_.size() || number >= emptying_from_) return false;
  spared_until_ = std::max(spared_until_, number);
  return true;
}

absl::StatusOr<Outbox::Parcel> Outbox::Read(uint64_t number) const {
  NES_ASSIGN_OR_RETURN(auto stored, journal_.ReadMessage<proto::StoredParcel>(name_, number));
  Parcel parcel{{std::move(*stored.mutable_bytes()), stored.rows()}, FromProto(stored.progress())};
  const std::scoped_lock lock(mutex_);
  if (const uint64_t later = numbered_ - number; later < arrivals_.size())
    parcel.chunk.arrival = arrivals_[arrivals_.size() - 1 - later];
  return parcel;
}

void Outbox::Release(uint64_t last, Transaction& transaction) {
  const std::scoped_lock lock(mutex_);
  last = std::min(last, emptying_from_ - 1);  // Or their commit could bring them back.
  if (last <= released_) return;
  for (; released_ < last && !sizes_.empty(); ++released_) {
    bytes_ -= sizes_.front();
    sizes_.pop_front();
  }
  while (arrivals_.size() > numbered_ - released_) arrivals_.pop_front();
  transaction.EraseBelow(name_, released_ + 1);
}

}  // namespace nes
