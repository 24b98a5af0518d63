#include "nes-runtime/tables/memory_table.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

#include "grpc/stored.pb.h"
#include "nes-common/status.h"

namespace nes {
namespace {

// So many rows that are gone may stay in the journal beside twice those that are not.
constexpr size_t kSlackRows = 1000;

}  // namespace

MemoryTable::MemoryTable(std::string prefix, Journal* journal)
    : prefix_(std::move(prefix)),
      journal_(journal),
      last_number_(absl::ToUnixMicros(absl::Now())) {}

absl::StatusOr<std::shared_ptr<MemoryTable>> MemoryTable::Open(absl::string_view name,
                                                               Journal* journal) {
  std::shared_ptr<MemoryTable> table(
      new MemoryTable(absl::StrCat("table/", absl::BytesToHexString(name), "/"), journal));
  if (journal != nullptr) NES_RETURN_IF_ERROR(table->Load());
  return table;
}

absl::Status MemoryTable::Load() {
  for (const auto& [number, size] : journal_->List(prefix_ + "rows")) {
    NES_ASSIGN_OR_RETURN(const auto stored,
                         journal_->ReadMessage<proto::StoredTableRows>(prefix_ + "rows", number));
    for (const proto::StoredTableRows::Row& row : stored.rows()) {
      Put(row.number(), {row.key(), row.json()});
      last_number_ = std::max(last_number_, row.number());
    }
    DropUntil(stored.dropped_until());
    stored_rows_ += stored.rows_size();
  }
  for (const auto& [writer, size] : journal_->List(prefix_ + "writers")) {
    NES_ASSIGN_OR_RETURN(const auto stored, journal_->ReadMessage<proto::StoredSinkCursor>(
                                                prefix_ + "writers", writer));
    writers_[writer] = stored.rows();
  }
  return absl::OkStatus();
}

void MemoryTable::Put(int64_t number, Row row) {
  if (!row.key.empty()) rows_.erase(std::exchange(numbers_[row.key], number));
  rows_.emplace(number, std::move(row));
}

void MemoryTable::DropUntil(int64_t number) {
  dropped_until_ = std::max(dropped_until_, number);
  for (; !rows_.empty() && rows_.begin()->first <= number; rows_.erase(rows_.begin()))
    numbers_.erase(rows_.begin()->second.key);
}

absl::Status MemoryTable::Add(std::vector<Row> rows, size_t most_rows, Writer writer,
                              std::function<void()> on_stored) {
  std::unique_lock lock(mutex_);
  absl::flat_hash_set<absl::string_view> new_keys;
  for (const Row& row : rows) {
    if (!row.key.empty() && !numbers_.contains(row.key)) new_keys.insert(row.key);
  }
  if (!new_keys.empty() && rows_.size() + new_keys.size() > most_rows)
    return InvalidInput("The table would have more rows than %d. Raise its `max_rows`.", most_rows);

  const int64_t first = last_number_ + 1;
  for (Row& row : rows) Put(++last_number_, std::move(row));
  while (rows_.size() > most_rows) DropUntil(rows_.begin()->first);
  Transaction transaction;
  if (journal_ != nullptr && !rows.empty()) Store(first, rows.size(), transaction);
  if (writer.id != 0) {
    proto::StoredSinkCursor cursor;
    cursor.set_rows(writers_[writer.id] = writer.rows);
    transaction.Put(prefix_ + "writers", writer.id, cursor.SerializeAsString());
  }
  if (journal_ != nullptr) {
    if (on_stored) transaction.Then(std::exchange(on_stored, nullptr));
    journal_->Commit(std::move(transaction));
  }
  listeners_.WakeAll(lock);
  if (on_stored) on_stored();
  return absl::OkStatus();
}

// The rows from `first` on, or all of them anew if the journal has too many that are gone.
void MemoryTable::Store(int64_t first, size_t added, Transaction& transaction) {
  stored_rows_ += added;
  const bool starts_over = stored_rows_ > (2 * rows_.size()) + kSlackRows;
  if (starts_over) {
    transaction.EraseBelow(prefix_ + "rows", first);
    stored_rows_ = rows_.size();
  }
  proto::StoredTableRows stored;
  stored.set_dropped_until(dropped_until_);
  for (auto row = rows_.lower_bound(starts_over ? 0 : first); row != rows_.end(); ++row) {
    proto::StoredTableRows::Row& entry = *stored.add_rows();
    entry.set_number(row->first);
    entry.set_key(row->second.key);
    entry.set_json(row->second.json);
  }
  transaction.Put(prefix_ + "rows", first, stored.SerializeAsString());
}

void MemoryTable::Clear() {
  const std::scoped_lock lock(mutex_);
  rows_.clear();
  numbers_.clear();
  stored_rows_ = 0;
  if (journal_ == nullptr) return;
  Transaction transaction;
  transaction.ErasePrefix(prefix_ + "rows");
  journal_->Commit(std::move(transaction));
}

uint64_t MemoryTable::CountRowsOf(uint64_t writer) const {
  const std::scoped_lock lock(mutex_);
  const auto found = writers_.find(writer);
  return found == writers_.end() ? 0 : found->second;
}

int64_t MemoryTable::last_number() const {
  const std::scoped_lock lock(mutex_);
  return last_number_;
}

absl::Status MemoryTable::Scan(int64_t after,
                               absl::FunctionRef<bool(int64_t, absl::string_view)> visit) const {
  const std::scoped_lock lock(mutex_);
  if (after > 0 && after < dropped_until_) {
    return absl::OutOfRangeError(
        "Rows that were yet to be read have had to make room. Raise the table's `max_rows`.");
  }
  auto row = rows_.upper_bound(after);
  while (row != rows_.end() && visit(row->first, row->second.json)) ++row;
  return absl::OkStatus();
}

void MemoryTable::Watch(const std::shared_ptr<const Wake>& listener) {
  const std::scoped_lock lock(mutex_);
  listeners_.Add(listener);
}

absl::StatusOr<std::shared_ptr<MemoryTable>> MemoryTables::Provide(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<MemoryTable>& table = tables_[name];
  if (table == nullptr) {
    NES_ASSIGN_OR_RETURN(table, MemoryTable::Open(name, journal_));
  }
  return table;
}

}  // namespace nes
