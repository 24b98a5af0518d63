#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "nes-runtime/dataflow/feed.h"
#include "nes-runtime/journal/journal.h"
#include "nes-runtime/listeners.h"

namespace nes {

// A table that a worker holds itself, in memory and, if it has one, in its journal. Each row is a
// JSON object, and has a number that is greater than those of all before it, even across a restart
// that has lost them. Safe for concurrent use.
class MemoryTable {
 public:
  struct Row {
    std::string key;  // Unless it is empty, the row replaces one with the same.
    std::string json;
  };

  // Lets a durable query go on exactly where the table has it.
  struct Writer {
    uint64_t id = 0;  // 0 for one that does not need this.
    uint64_t rows = 0;
  };

  // `journal` is null, or must outlive the table.
  static absl::StatusOr<std::shared_ptr<MemoryTable>> Open(absl::string_view name,
                                                           Journal* journal);

  // `writer` counts these rows too. Beyond `most_rows` the oldest rows make room, unless they have
  // keys: then nothing changes. `on_stored` is called once all so far would outlast a restart.
  absl::Status Add(std::vector<Row> rows, size_t most_rows, Writer writer,
                   std::function<void()> on_stored = nullptr);

  void Clear();

  uint64_t CountRowsOf(uint64_t writer) const;

  // No row has a greater number so far.
  int64_t last_number() const;

  // Passes on the rows after that number, in order, until `visit` returns false. Fails if one of
  // them has had to make room, unless `after` is 0.
  absl::Status Scan(int64_t after, absl::FunctionRef<bool(int64_t, absl::string_view)> visit) const;

  // `listener` is called after each Add, with no lock held, for as long as it lives.
  void Watch(const std::shared_ptr<const Wake>& listener);

 private:
  MemoryTable(std::string prefix, Journal* journal);

  absl::Status Load();
  void Put(int64_t number, Row row);
  void DropUntil(int64_t number);
  void Store(int64_t first, size_t added, Transaction& transaction);

  const std::string prefix_;
  Journal* const journal_;

  mutable std::mutex mutex_;
  absl::btree_map<int64_t, Row> rows_;
  absl::flat_hash_map<std::string, int64_t> numbers_;  // By key.
  std::map<uint64_t, uint64_t> writers_;
  int64_t last_number_;
  int64_t dropped_until_ = 0;
  size_t stored_rows_ = 0;  // With those that have been replaced or dropped since.
  Listeners listeners_;
};

// A worker's tables, by name. Safe for concurrent use.
class MemoryTables {
 public:
  explicit MemoryTables(Journal* journal) : journal_(journal) {}

  // One that has never been written to is empty.
  absl::StatusOr<std::shared_ptr<MemoryTable>> Provide(const std::string& name);

 private:
  Journal* const journal_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<MemoryTable>> tables_;
};

}  // namespace nes
