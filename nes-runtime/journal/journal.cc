#include "nes-runtime/journal/journal.h"

#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>

#include "nes-common/status.h"

namespace nes {
namespace {

constexpr auto kLongestLaziness = std::chrono::seconds(1);

// About what an entry takes beside its value. It also makes an empty one count.
constexpr uint64_t kEntryOverhead = 64;

absl::Status Incomplete(const Disk& disk, uint64_t segment) {
  return absl::DataLossError(absl::StrFormat(
      "Committed data in %s is missing: %s is gone or cut short. Put it back, or to go on without "
      "that data, empty the folder and submit the queries anew.",
      disk.name(), Segment::FileName(segment)));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Journal>> Journal::Open(Disk& disk, uint64_t segment_size) {
  NES_ASSIGN_OR_RETURN(const std::vector<std::string> names, disk.List());
  std::vector<uint64_t> numbers;
  for (const std::string& name : names) {
    if (const std::optional<uint64_t> number = Segment::ParseFileName(name))
      numbers.push_back(*number);
  }
  std::ranges::sort(numbers);
  if (numbers.empty()) numbers.push_back(1);
  std::unique_ptr<Journal> journal(new Journal(disk, segment_size));
  NES_RETURN_IF_ERROR(journal->Recover(numbers));
  return journal;
}

absl::Status Journal::Recover(const std::vector<uint64_t>& numbers) {
  std::shared_ptr<Segment> previous;
  for (const uint64_t number : numbers) {
    if (previous != nullptr && previous->number() + 1 != number)
      return Incomplete(disk_, number - 1);
    const bool is_last = number == numbers.back();
    NES_ASSIGN_OR_RETURN(std::shared_ptr<Segment> segment, Segment::Open(disk_, number, is_last));
    const uint64_t previous_size = previous == nullptr ? 0 : previous->size();
    if (segment == nullptr) {
      NES_ASSIGN_OR_RETURN(segment, Segment::Create(disk_, number, previous_size));
    }
    if (previous != nullptr && segment->previous_size() != previous_size)
      return Incomplete(disk_, number - 1);
    segments_[number].segment = segment;
    NES_RETURN_IF_ERROR(segment->Recover(is_last, std::bind_front(&Journal::Apply, this, number)));
    previous = std::move(segment);
  }
  return disk_.SyncFolder();
}

void Journal::Commit(Transaction transaction) {
  Enqueue(std::move(transaction), /*is_urgent=*/true);
}

void Journal::CommitLazily(Transaction transaction) {
  Enqueue(std::move(transaction), /*is_urgent=*/false);
}

void Journal::Enqueue(Transaction transaction, bool is_urgent) {
  const std::scoped_lock lock(queue_mutex_);
  if (is_closed_) return;
  queue_.push_back(std::move(transaction));
  is_urgent_ = is_urgent_ || is_urgent;
  if (is_urgent || queue_.size() == 1) changed_.notify_one();
}

void Journal::Close() {
  const std::scoped_lock lock(queue_mutex_);
  is_closed_ = true;
}

absl::Status Journal::Run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    {
      std::unique_lock lock(queue_mutex_);
      changed_.wait(lock, stop, [&] { return !queue_.empty(); });
      changed_.wait_for(lock, stop, kLongestLaziness, [&] { return is_urgent_; });
    }
    NES_RETURN_IF_ERROR(Flush());
  }
  return Flush();
}

absl::Status Journal::Flush() {
  std::unique_lock lock(queue_mutex_);
  std::vector<Transaction> group = std::exchange(queue_, {});
  is_urgent_ = false;
  lock.unlock();
  NES_RETURN_IF_ERROR(failure_);
  std::vector<Segment::Entry> entries;
  for (Transaction& transaction : group) {
    for (Transaction::Change& change : transaction.changes)
      entries.push_back({.change = std::move(change)});
  }
  const bool writes = !entries.empty();
  if (writes) failure_ = Write(std::exchange(entries, {}));
  for (const Transaction& transaction : group) {
    if (!failure_.ok()) break;
    for (const std::function<void()>& sequel : transaction.sequels) sequel();
  }
  if (writes && failure_.ok()) failure_ = Tidy();
  if (failure_.ok()) return failure_;
  Close();
  lock.lock();
  const std::vector<Transaction> dropped = std::exchange(queue_, {});
  lock.unlock();  // What their sequels hold may commit as it goes.
  return failure_;
}

absl::Status Journal::Write(absl::Span<const Segment::Entry> entries) {
  Segment& head = *segments_.rbegin()->second.segment;
  NES_RETURN_IF_ERROR(head.Write(entries, std::bind_front(&Journal::Apply, this, head.number())));
  return head.Vouch();
}

// Only the oldest segment can go, since any other may erase something in one before it.
absl::Status Journal::Tidy() {
  if (Segment& head = *segments_.rbegin()->second.segment; head.size() >= segment_size_) {
    NES_RETURN_IF_ERROR(head.Sync());
    NES_ASSIGN_OR_RETURN(auto next, Segment::Create(disk_, head.number() + 1, head.size()));
    const std::scoped_lock lock(index_mutex_);
    segments_[head.number() + 1].segment = std::move(next);
  }
  uint64_t bytes = 0;
  uint64_t live_bytes = 0;
  for (const auto& [number, held] : segments_) {
    bytes += held.segment->size();
    live_bytes += held.live_bytes;
  }
  if (segments_.size() > 1 && bytes > 2 * (live_bytes + segment_size_))
    NES_RETURN_IF_ERROR(MoveLiveValues(*segments_.begin()->second.segment));
  while (segments_.size() > 1 && segments_.begin()->second.live_bytes == 0) {
    NES_RETURN_IF_ERROR(disk_.Remove(Segment::FileName(segments_.begin()->first)));
    NES_RETURN_IF_ERROR(disk_.SyncFolder());
    const std::scoped_lock lock(index_mutex_);
    segments_.erase(segments_.begin());
  }
  return absl::OkStatus();
}

absl::Status Journal::MoveLiveValues(const Segment& oldest) {
  std::vector<Segment::Entry> moved;
  for (const auto& [name, entries] : index_) {
    for (const auto& [number, location] : entries) {
      if (location.segment != oldest.number()) continue;
      NES_ASSIGN_OR_RETURN(std::string value, oldest.ReadUnchecked(location.extent));
      moved.push_back(
          {{Transaction::Kind::kPut, name, number, std::move(value)}, location.extent.checksum});
    }
  }
  return moved.empty() ? absl::OkStatus() : Write(moved);
}

void Journal::Apply(uint64_t segment, const Transaction::Change& change, Segment::Extent extent) {
  const std::scoped_lock lock(index_mutex_);
  if (change.kind == Transaction::Kind::kErasePrefix) {
    auto next = index_.lower_bound(change.name);
    for (; next != index_.end() && next->first.starts_with(change.name); next = index_.erase(next))
      Erase(next->second, next->second.begin(), next->second.end());
    return;
  }
  Entries& entries = index_[change.name];
  const auto first = entries.lower_bound(change.number);
  if (change.kind == Transaction::Kind::kEraseBelow) {
    Erase(entries, entries.begin(), first);
    if (entries.empty()) index_.erase(change.name);
    return;
  }
  Erase(entries, first, entries.upper_bound(change.number));
  entries[change.number] = {segment, extent};
  segments_.at(segment).live_bytes += extent.size + kEntryOverhead;
}

void Journal::Erase(Entries& entries, Entries::iterator begin, Entries::iterator end) {
  for (auto entry = begin; entry != end; ++entry)
    segments_.at(entry->second.segment).live_bytes -= entry->second.extent.size + kEntryOverhead;
  entries.erase(begin, end);
}

const Journal::Location* Journal::Find(const std::string& name, uint64_t number) const {
  const auto entries = index_.find(name);
  if (entries == index_.end()) return nullptr;
  const auto entry = entries->second.find(number);
  return entry == entries->second.end() ? nullptr : &entry->second;
}

absl::StatusOr<std::string> Journal::Read(const std::string& name, uint64_t number) const {
  std::unique_lock lock(index_mutex_);
  const Location* location = Find(name, number);
  if (location == nullptr) {
    return absl::NotFoundError(
        absl::StrFormat("The data directory %s lacks entry %d of %s.", disk_.name(), number, name));
  }
  const std::shared_ptr<Segment> segment = segments_.at(location->segment).segment;
  const Segment::Extent extent = location->extent;
  lock.unlock();
  return segment->Read(extent);
}

bool Journal::Has(const std::string& name, uint64_t number) const {
  const std::scoped_lock lock(index_mutex_);
  return Find(name, number) != nullptr;
}

std::vector<std::string> Journal::ListNames(const std::string& prefix) const {
  const std::scoped_lock lock(index_mutex_);
  std::vector<std::string> names;
  for (auto next = index_.lower_bound(prefix); next != index_.end(); ++next) {
    if (!next->first.starts_with(prefix)) break;
    names.push_back(next->first);
  }
  return names;
}

std::map<uint64_t, uint64_t> Journal::List(const std::string& name) const {
  const std::scoped_lock lock(index_mutex_);
  std::map<uint64_t, uint64_t> sizes;
  if (const auto entries = index_.find(name); entries != index_.end()) {
    for (const auto& [number, location] : entries->second) sizes[number] = location.extent.size;
  }
  return sizes;
}

}  // namespace nes
