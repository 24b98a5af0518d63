#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

#include "nes-operators/lookup/table_reader.h"
#include "nes-plan/operators/lookup.h"
#include "nes-runtime/dataflow/feed.h"

namespace nes {

class TableCache;

// One query's use of a cached table. Safe for concurrent use.
class TableView {
 public:
  explicit TableView(std::shared_ptr<TableCache> cache);
  TableView(const TableView&) = delete;
  TableView& operator=(const TableView&) = delete;
  ~TableView();

  // Has the table read anew, and calls `wake` when that has come to something.
  void Start(Wake wake);

  // Whether it has. If the table cannot be read now, its earlier rows will do.
  absl::StatusOr<bool> is_ready() const;

  // The latest. REQUIRES: it is ready.
  std::shared_ptr<const TableRows> rows() const;

  Connection connection() const;

 private:
  const std::shared_ptr<TableCache> cache_;
  uint64_t wanted_reading_ = UINT64_MAX;
};

// The tables that a worker's queries look rows up in. Each is kept once, and has a thread that
// reads it for as long as it has a view. A reading that fails leaves the rows from before. Safe for
// concurrent use.
class TableCaches {
 public:
  std::unique_ptr<TableView> Open(const plan::CachedTable& table, const ConnectorContext& context);

  // The table of that name has changed. Returns once its views have the new rows, or at `deadline`.
  void Refresh(const std::string& name, absl::Time deadline);

 private:
  std::mutex mutex_;
  std::multimap<std::string, std::weak_ptr<TableCache>> caches_;  // By name.
};

}  // namespace nes
